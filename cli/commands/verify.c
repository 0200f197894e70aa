#include "journal/hook.h"
#include "output.h"
#include "series.h"
#include "session.h"

static int32_t verify_into_journal(const hats_session *session) {
    hats_error error;
    hats_journal_verify_function *run = (hats_journal_verify_function *)hats_module_function(
        HATS_JOURNAL_MODULE, HATS_JOURNAL_VERIFY_SYMBOL, &error);
    if (run == NULL) {
        return hats_show_error(session->arguments, &error);
    }
    json_t *result = run(session, hats_session_operand(session));
    const int32_t exit_code = hats_show_result(session->arguments, result);
    json_decref(result);
    return exit_code;
}

static bool check_usage(const hats_arguments *arguments, hats_error *error) {
    if (!hats_flag_given(arguments, "series")) {
        return arguments->operand_count <= 1 ||
               hats_fail(error, "name one bundle, or give --series");
    }
    return !hats_flag_given(arguments, "journal") ||
           hats_fail(
               error,
               "--series cannot be recorded with --journal; verify each bundle into the journal");
}

static int32_t verify(const hats_arguments *arguments) {
    hats_session session = {0};
    hats_error error;
    int32_t exit_code = HATS_EXIT_FAULT;
    if (!check_usage(arguments, &error) || !hats_session_open(&session, arguments, &error)) {
        exit_code = hats_show_error(arguments, &error);
    } else if (hats_flag_given(arguments, "series")) {
        exit_code = hats_verify_series(&session);
    } else if (hats_flag_given(arguments, "journal")) {
        exit_code = verify_into_journal(&session);
    } else {
        exit_code = hats_session_verify(&session, hats_session_operand(&session));
    }
    hats_session_close(&session);
    return exit_code;
}

const hats_command hats_command_verify = {
    .name = "verify",
    .summary = "Say whether evidence is intact, complete and from a signer that you trust",
    .operands = "[BUNDLE...]",
    .max_operands = HATS_ANY_NUMBER,
    .description = "BUNDLE is a HATS bundle, or evidence of H33 or Matrix; its kind is recognised. "
                   "With none, a piped "
                   "standard input is read. Without --at, the logical timestamp is the present.\n\n"
                   "Exit codes: 0 VERIFIED; 1 FAILED or CHAIN_BREAK; 2 ERROR; 3 PARTIAL, which is "
                   "not a pass; 4 when "
                   "the verifier is at fault.",
    .flags =
        (const hats_flag[]){
            {.name = "format",
             .value_name = "text|json",
             .help = "how to print the result (default text)"},
            {.name = "series", .help = "the bundles, in any order, must form one unbroken series"},
            {.name = "journal",
             .value_name = "DIR",
             .help = "record the run in this journal, and hold the bundle to what it has seen"},
            {.more = hats_run_flags},
            {0},
        },
    .examples =
        (const char *const[]){
            "hats verify --key acme.pub.json bundle.json",
            "hats verify --trust trust.yaml --at 2026-05-15T14:30:00Z --format json bundle.json",
            "hats verify --key acme.pub.json --payloads agent.log agent.log.hats.json",
            NULL,
        },
    .run = verify,
    .reports_result = true,
};
