/* The recorder's state, status and identity. The checksums of the input's records are put right, so
 * that mutations reach what is inside them. A state that is accepted must be written back as one
 * that reads the same, and must survive the packing that recovery does. */
#include "fuzz.h"

#include "tools/record/writer/records.h"
#include "tools/record/writer/state_file.h"
#include "tools/record/writer/status.h"
#include "trail/identity.h"

#include <stdlib.h>

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static void mend_checksums(hats_bytes file, hats_buffer *out) {
    for (hats_bytes prefix, body; hats_take(&file, HATS_RECORD_PREFIX, &prefix);) {
        const size_t size = (size_t)hats_load_le(prefix.data + 4, 4);
        require(hats_take(&file, size < file.size ? size : file.size, &body));
        const size_t begun = hats_record_begin(out);
        hats_buffer_append(out, body.data, body.size);
        hats_record_end(out, begun, 0);
    }
}

/* Appends the state as one commit, if it is sound. */
static bool rewrite(hats_bytes file, hats_buffer *out) {
    hats_draft draft = {0};
    hats_error error;
    uint64_t size = 0;
    const bool is_sound = hats_state_parse(file, &draft, &size, &error);
    if (is_sound) {
        require(size <= file.size);
        hats_state_append_whole(out, &draft);
        require(draft.chunk.count == 0 ||
                hats_builder_pack(&draft.chunk, &draft.full_chunks, &error));
    }
    hats_draft_free(&draft);
    return is_sound;
}

static void try_records(hats_bytes file) {
    hats_buffer once = {0}, twice = {0};
    if (rewrite(file, &once)) {
        require(rewrite(hats_buffer_bytes(&once), &twice));
        require(hats_bytes_equal(hats_buffer_bytes(&once), hats_buffer_bytes(&twice)));
    }
    hats_buffer_free(&once);
    hats_buffer_free(&twice);

    hats_status status = {0};
    if (hats_status_parse(&status, file)) {
        (void)hats_status_set_alarm(&status, "name", "message");
        require(hats_status_set_alarm(&status, "name", NULL));
    }
    hats_status_free(&status);
}

static void try_identity(hats_bytes file) {
    hats_trail_identity read, again;
    hats_error error;
    if (hats_trail_identity_parse(file, &read, &error)) {
        hats_buffer text = {0};
        hats_trail_identity_format(&text, &read);
        require(hats_trail_identity_parse(hats_buffer_bytes(&text), &again, &error));
        require(strcmp(read.names.tenant, again.names.tenant) == 0 &&
                strcmp(read.key_path, again.key_path) == 0);
        hats_buffer_free(&text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes file = {data, size};
    hats_buffer mended = {0};
    mend_checksums(file, &mended);
    try_records(file);
    try_records(hats_buffer_bytes(&mended));
    try_identity(file);
    hats_buffer_free(&mended);
    return 0;
}
