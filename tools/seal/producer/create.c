/* Opens a producer on a new bundle. */
#include "state.h"

#include "base/hex.h"
#include "base/same_file.h"
#include "bundle/intact.h"
#include "crypto/falcon_signer/sampler.h"
#include "keys/file.h"
#include "log/seed.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <unistd.h>

static bool check_is_no_key(const char *path, hats_error *error) {
    hats_key_file file;
    const bool is_key = hats_key_file_read(path, &file, error);
    hats_key_file_wipe(&file);
    return is_key ? hats_fail(error,
                              "%s: this is a secret key, which is never replaced by a "
                              "bundle or a seed; name another output",
                              path)
                  : !error->is_fault;
}

/* Without its seed, a salted bundle can never again be held against its log. */
static bool check_is_no_seed(const char *path, hats_error *error) {
    hats_log_file file = {open(path, O_RDONLY | O_CLOEXEC), path};
    if (file.fd < 0) {
        return true;
    }
    hats_log_seed seed;
    const bool is_read = hats_log_seed_read(hats_log_source(&file), path, &seed, error);
    const bool is_seed = is_read && seed.names_bundle;
    OPENSSL_cleanse(&seed, sizeof seed);
    (void)close(file.fd);
    return is_seed ? hats_fail(error,
                               "%s: this is the seed of a salted bundle, which is never "
                               "replaced by a bundle; name another output",
                               path)
                   : is_read || !error->is_fault;
}

static bool check_target(const hats_producer *producer, const char *path, hats_error *error) {
    const char *after = producer->options.after;
    if (after != NULL && hats_paths_are_one_file(path, after)) {
        return hats_fail(error,
                         "%s: this is the bundle that the new one follows; name another "
                         "output",
                         path);
    }
    return hats_output_check_name(path, HATS_REPLACE_EXISTING, error) &&
           check_is_no_key(path, error) &&
           (hats_producer_has(producer, HATS_PRODUCER_REPLACE) ||
            hats_output_check_name(path, HATS_KEEP_EXISTING, error));
}

static bool check_predecessor(hats_producer *producer, int fd, uint8_t hash[HATS_HASH_SIZE],
                              hats_error *error) {
    const hats_public_key *own = hats_secret_key_public(producer->options.key);
    const char *name = producer->options.after;
    const hats_intact_request request = {.purpose = HATS_INTACT_TO_SIGN,
                                         .jobs = producer->options.jobs,
                                         .extra_keys = own,
                                         .extra_key_count = 1,
                                         .consequence = "nothing was signed"};
    hats_intact_result result;
    if (!hats_bundle_check_file_intact(fd, name, producer->cpu, &request, &result, error)) {
        producer->is_rejected = result.is_rejected;
        return false;
    }
    /* A link vouches for no signer: whoever verifies the series judges each bundle's own. */
    if (memcmp(result.seal_key_id, own->id, HATS_HASH_SIZE) != 0) {
        hats_producer_note(producer, "%s was sealed by another key, %s", name,
                           hats_hex32(result.seal_key_id).text);
    }
    memcpy(hash, result.summary.content_hash, HATS_HASH_SIZE);
    return true;
}

static bool find_predecessor(hats_producer *producer, uint8_t hash[HATS_HASH_SIZE],
                             hats_error *error) {
    const char *after = producer->options.after;
    if (hats_hex_decode(hats_bytes_of(after), hash, HATS_HASH_SIZE) && access(after, F_OK) != 0) {
        return true;
    }
    const int fd = open(after, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: cannot open the bundle to follow: %s", after, strerror(errno));
    }
    const bool ok = lseek(fd, 0, SEEK_CUR) >= 0
                        ? check_predecessor(producer, fd, hash, error)
                        : hats_fail(error,
                                    "%s: the bundle to follow cannot come from a pipe; name a "
                                    "file, or give its content_hash",
                                    after);
    (void)close(fd);
    return ok;
}

bool hats_producer_create(hats_producer *producer, hats_error *error) {
    const bool is_salted = hats_producer_has(producer, HATS_PRODUCER_SALTED);
    const bool follows = producer->options.after != NULL;
    if (producer->options.previous_key != NULL) {
        return hats_fail(error, "a previous key is only for appending");
    }
    if (is_salted && strcmp(producer->path, producer->seed_path) == 0) {
        return hats_fail(error, "%s: the seed needs a file of its own", producer->path);
    }
    uint8_t previous[HATS_HASH_SIZE] = {0};
    return check_target(producer, producer->path, error) &&
           check_is_no_seed(producer->path, error) &&
           (!is_salted || (check_target(producer, producer->seed_path, error) &&
                           hats_system_random(producer->seed, sizeof producer->seed, error))) &&
           (!follows || find_predecessor(producer, previous, error)) &&
           (!hats_producer_has(producer, HATS_PRODUCER_REPLACE) ||
            hats_output_lock(producer->path, &producer->old_fd, hats_producer_note_waiting,
                             producer, error)) &&
           hats_producer_make_header(producer, follows ? hats_hex32(previous).text : NULL, error) &&
           hats_producer_start(producer, error);
}
