#include "stamp/bundle.h"

#include "base/file.h"
#include "bundle/unpacked.h"
#include "trail/head.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    const hats_bundle_header *header;
    uint8_t digest[HATS_HASH_SIZE];
} reading;

static bool on_header(void *context, const hats_bundle_header *header, hats_error *error) {
    (void)error;
    ((reading *)context)->header = header;
    return true;
}

static bool on_seal(void *context, const hats_bundle_entry *seal,
                    const hats_bundle_summary *summary, hats_error *error) {
    reading *self = context;
    const bool names_key = seal->has[HATS_MEMBER_KEY_ID];
    bool is_readable = seal->misspelling_count == 0 && (names_key || self->header->key_count > 0);
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        is_readable = is_readable && seal->signatures.unreadable[family] == NULL;
    }
    if (!is_readable) {
        return hats_fail_at(error, seal->line, 0,
                            "its seal is malformed; see what `hats verify` says");
    }
    hats_seal_digest(summary->content_hash, names_key ? seal->key_id : self->header->keys[0].id,
                     seal->signatures.bytes, self->digest);
    return true;
}

static bool read_file(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    return hats_fd_read(*(const int *)context, "reading", out, size, got, error);
}

bool hats_bundle_file_seal_digest(const char *path, uint8_t digest[HATS_HASH_SIZE],
                                  hats_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: %s", path, strerror(errno));
    }
    hats_unpacked_bundle copy;
    hats_bundle_summary summary;
    reading self = {0};
    bool ok = hats_unpacked_bundle_open(&copy, (hats_source){read_file, &fd}, "unpacking", error);
    if (ok) {
        const hats_bundle_input input =
            hats_unpacked_bundle_input(&copy, hats_cpu_at_most(HATS_CPU_AVX512));
        const hats_bundle_visitor visitor = {
            .header = on_header, .seal = on_seal, .context = &self};
        ok = hats_bundle_read(&input, &visitor, &summary, error) &&
             (summary.has_seal ||
              hats_fail(error, "it has no seal, and the seal is what a time stamp dates"));
    }
    memcpy(digest, self.digest, sizeof self.digest);
    hats_unpacked_bundle_close(&copy);
    close(fd);
    if (!ok) {
        hats_error_in_file(error, path);
    }
    return ok;
}
