#include "command_vary.h"

#include "cli/parse.h"
#include "cli/progress.h"

#include "base/hex.h"
#include "base/pipe.h"
#include "canon/time.h"
#include "result/view.h"

/* The time goes as it was understood, since "now" would differ in each process. */
static void describe_run(hats_trial *trial, const hats_session *session, const hats_input *input) {
    const hats_arguments *arguments = session->arguments;
    hats_trial_add_flag(trial, "at", hats_time_format(session->request.logical_time).text);
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const hats_argument *flag = &arguments->flags[i];
        const bool is_the_replays = hats_flag_named(hats_run_flags, flag->name) == NULL &&
                                    hats_flag_named(arguments->command->flags, flag->name) != NULL;
        if (!is_the_replays && strcmp(flag->name, "at") != 0) {
            hats_trial_add_flag(trial, flag->name, flag->value);
        }
    }
    const char *operand = hats_session_operand(session);
    if (!hats_can_reopen(operand)) {
        trial->standard_input = input;
        operand = "-";
    }
    hats_trial_add_word(trial, "--");
    hats_trial_add_word(trial, operand);
}

/* Zeros for an error, which has none. */
static void read_hash(hats_bytes hex, uint8_t hash[HATS_HASH_SIZE]) {
    if (!hats_hex_decode(hex, hash, HATS_HASH_SIZE)) {
        memset(hash, 0, HATS_HASH_SIZE);
    }
}

static bool require_verdict(const hats_result_view *result, hats_error *error) {
    if (!hats_verdict_is_error(result->verdict)) {
        return true;
    }
    hats_error_set(error, result->verdict == HATS_VERDICT_FAULT, 0, 0, "%s",
                   hats_view_text(result->error));
    return false;
}

static bool iterate(hats_varied *varied, const hats_trial *trial, size_t index,
                    hats_iteration *iteration, hats_error *error) {
    const size_t variation = index % varied->variations.count;
    hats_trial_outcome outcome = {0};
    if (!hats_trial_run(trial, &varied->variations.items[variation], &outcome, error)) {
        hats_trial_outcome_free(&outcome);
        return false;
    }
    const hats_result_view result = hats_result_view_of(outcome.result);
    read_hash(result.frame_hash, iteration->frame_hash);
    read_hash(result.run_digest, iteration->run_digest);
    memcpy(iteration->result_hash, outcome.hash, HATS_HASH_SIZE);
    if (index == 0) {
        varied->baseline = outcome;
        return require_verdict(&result, error);
    }
    const bool differs = memcmp(outcome.hash, varied->baseline.hash, HATS_HASH_SIZE) != 0;
    varied->has_changed[variation] |= differs;
    if (differs && varied->divergent.result == NULL) {
        varied->divergent = outcome;
    } else {
        hats_trial_outcome_free(&outcome);
    }
    return true;
}

bool hats_vary(hats_varied *varied, const hats_session *session, const hats_input *input,
               hats_iteration *iterations, size_t count, hats_error *error) {
    hats_trial trial = {.flags = session->request.flags};
    describe_run(&trial, session, input);
    hats_progress progress = hats_progress_start("Replaying");
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = iterate(varied, &trial, i, &iterations[i], error);
        hats_progress_update(&progress, i + 1, count);
    }
    hats_progress_clear(&progress);
    hats_buffer_free(&trial.words);
    return ok;
}

void hats_varied_free(hats_varied *varied) {
    hats_trial_outcome_free(&varied->baseline);
    hats_trial_outcome_free(&varied->divergent);
}
