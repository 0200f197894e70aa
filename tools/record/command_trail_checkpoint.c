#include "cli/output.h"

#include "note/signature.h"
#include "writer/heads.h"
#include "writer/home.h"

HATS_MODULE_EXPORT hats_command_main hats_trail_checkpoint_main;

/* A seal counts once a durable head has reached it. */
static bool find_last_seal(const char *directory, uint64_t durable, uint64_t *size,
                           hats_error *error) {
    hats_segment_span span;
    if (!hats_find_segments(directory, &span, error)) {
        return false;
    }
    for (uint64_t end = span.end; end > span.begin; end--) {
        hats_stored_head stored;
        if (!hats_read_head(directory, end - 1, &stored, error)) {
            return false;
        }
        *size = stored.head.statement.first + stored.head.statement.count + 1;
        if (*size <= durable) {
            return true;
        }
    }
    return hats_fail(error, "%s: no segment is sealed yet", directory);
}

static bool find_tree(const hats_arguments *arguments, hats_range *tree, hats_error *error) {
    const char *directory = arguments->operands[0];
    hats_trail_heads *heads = hats_heads_open(directory, error);
    bool ok = heads != NULL && hats_heads_latest(heads, tree, error);
    if (ok && hats_flag_given(arguments, "sealed")) {
        uint64_t size = 0;
        ok = find_last_seal(directory, tree->end, &size, error) &&
             hats_heads_range(heads, 0, size, tree, error);
    }
    hats_heads_close(heads);
    return ok;
}

int32_t hats_trail_checkpoint_main(const hats_arguments *arguments) {
    const char *directory = arguments->operands[0];
    hats_trail_identity identity;
    hats_ed25519_key secret = {0};
    hats_range tree;
    hats_buffer note = {0};
    hats_error error;
    bool ok = hats_trail_identity_read(directory, &identity, &error) &&
              hats_trail_log_key_load(directory, &secret, &error) &&
              find_tree(arguments, &tree, &error);
    if (ok) {
        hats_note_checkpoint checkpoint = {.origin = hats_bytes_of(identity.names.origin),
                                           .size = tree.end};
        hats_note_key key;
        hats_range_root(&tree, checkpoint.root);
        ok = hats_note_key_make(checkpoint.origin, HATS_NOTE_LOG_KEY, identity.log_key, &key,
                                &error) &&
             hats_note_checkpoint_sign(&note, &checkpoint, &key, &secret, &error) &&
             hats_print_buffer(&note, &error);
    }
    hats_buffer_free(&note);
    hats_ed25519_free(&secret);
    return ok ? 0 : hats_complain(&error);
}
