/* Opens a producer on an existing bundle. Its nodes are copied to the output as they are checked,
 * so what is sealed again is what was checked, even if the file changes meanwhile. */
#include "state.h"

#include "base/hex.h"
#include "bundle/intact.h"
#include "compress/magic.h"
#include "keys/file.h"
#include "log/seed.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    hats_producer *producer;
    bool has_previous;
    uint8_t previous_id[HATS_HASH_SIZE];
    hats_public_key keys[2]; /* the previous one, if all of it is known, and then ours */
    size_t key_count;
} resumption;

/* Of a secret key file only the id is read, so it needs no passphrase. */
static bool parse_previous_key(resumption *r, hats_bytes text, hats_error *error) {
    hats_key_file file;
    if (hats_key_file_parse(text, &file, error)) {
        memcpy(r->previous_id, file.key_id, HATS_HASH_SIZE);
        hats_key_file_wipe(&file);
        return true;
    }
    if (error->is_fault || !hats_public_key_parse(text, &r->keys[0], error)) {
        return false;
    }
    memcpy(r->previous_id, r->keys[0].id, HATS_HASH_SIZE);
    r->key_count = 1;
    return true;
}

static bool read_previous_key(resumption *r, const char *given, hats_error *error) {
    r->has_previous = true;
    if (hats_hex_decode(hats_bytes_of(given), r->previous_id, HATS_HASH_SIZE) &&
        access(given, F_OK) != 0) {
        return true;
    }
    hats_buffer text = {0};
    bool ok = hats_file_read(given, HATS_KEY_FILE_MAX, &text, error);
    if (ok && !parse_previous_key(r, hats_buffer_bytes(&text), error)) {
        hats_error_in_file(error, given);
        ok = false;
    }
    hats_buffer_wipe(&text);
    return ok;
}

static bool keep_texts(hats_arena *arena, hats_bundle_header *header) {
    hats_attribute *attributes =
        hats_arena_array(arena, header->attribute_count + 1, sizeof *attributes);
    bool ok = attributes != NULL;
    for (size_t i = 0; ok && i < header->attribute_count; i++) {
        attributes[i] = (hats_attribute){hats_arena_text(arena, header->attributes[i].name),
                                         hats_arena_text(arena, header->attributes[i].value)};
        ok = attributes[i].name != NULL && attributes[i].value != NULL;
    }
    header->attributes = attributes;
    header->session_id = hats_arena_text(arena, header->session_id);
    header->tenant_id = hats_arena_text(arena, header->tenant_id);
    return ok && header->session_id != NULL && header->tenant_id != NULL;
}

/* The list keeps its order, and gains the keys that it lacks. */
static bool keep_keys(const resumption *r, hats_bundle_header *header, hats_error *error) {
    const size_t offered = header->key_count + r->key_count;
    hats_public_key *keys = hats_arena_array(&r->producer->arena, offered, sizeof *keys);
    if (keys == NULL) {
        return hats_out_of_memory(error);
    }
    size_t count = 0;
    for (size_t i = 0; i < offered; i++) {
        const hats_public_key *key =
            i < header->key_count ? &header->keys[i] : &r->keys[i - header->key_count];
        size_t same = 0;
        while (same < count && memcmp(keys[same].id, key->id, HATS_HASH_SIZE) != 0) {
            same++;
        }
        if (same == count) {
            keys[count++] = *key;
        }
    }
    header->keys = keys;
    header->key_count = count;
    return count <= HATS_BUNDLE_MAX_KEYS ||
           hats_fail(error, "%s: a bundle holds at most %d keys; start the next of a series",
                     r->producer->path, HATS_BUNDLE_MAX_KEYS);
}

/* A cron job that runs as root must not take the bundle from its owner or open it to others. */
static bool keep_permissions(const hats_producer *producer, hats_error *error) {
    struct stat old;
    const int fd = producer->output.fd;
    if (fstat(producer->old_fd, &old) != 0) {
        return hats_fail(error, "%s: cannot read its permissions: %s", producer->path,
                         strerror(errno));
    }
    const bool has_group =
        fchown(fd, old.st_uid, old.st_gid) == 0 || fchown(fd, (uid_t)-1, old.st_gid) == 0;
    /* Some file systems have no modes to set. */
    (void)fchmod(fd, old.st_mode & (has_group ? 0777 : 0707));
    return true;
}

static bool copy_header(void *context, const hats_bundle_header *header, hats_error *error) {
    const resumption *r = context;
    hats_producer *producer = r->producer;
    producer->header = *header;
    return (keep_texts(&producer->arena, &producer->header) || hats_out_of_memory(error)) &&
           keep_keys(r, &producer->header, error) && hats_producer_start(producer, error) &&
           keep_permissions(producer, error);
}

static bool copy_node(void *context, const hats_bundle_entry *node, const uint8_t *key_id,
                      hats_error *error) {
    const resumption *r = context;
    return hats_chain_writer_copy(&r->producer->chain, node, key_id, error);
}

/* Anyone can cut a chain and seal the rest with a key of their own. */
static bool check_sealer(const resumption *r, const uint8_t *sealer, hats_error *error) {
    hats_producer *producer = r->producer;
    const uint8_t *own = hats_secret_key_public(producer->options.key)->id;
    producer->is_rotation = memcmp(sealer, own, HATS_HASH_SIZE) != 0;
    if (!producer->is_rotation ||
        (r->has_previous && memcmp(sealer, r->previous_id, HATS_HASH_SIZE) == 0)) {
        return true;
    }
    producer->is_rejected = true;
    return hats_fail(error,
                     "%s: it was sealed by key %s, which is %s, so nothing was signed; if that key "
                     "was yours, name its public key file with --previous-key",
                     producer->path, hats_hex32(sealer).text,
                     r->has_previous ? "neither the signing key nor the previous one"
                                     : "not the signing key");
}

static bool load_seed(hats_producer *producer, hats_error *error) {
    hats_log_seed seed = {0};
    const bool ok =
        hats_log_seed_load(producer->seed_path, producer->header.bundle_id, &seed, error);
    memcpy(producer->seed, seed.bytes, sizeof producer->seed);
    OPENSSL_cleanse(&seed, sizeof seed);
    return ok;
}

static bool check_options(const hats_producer_options *options, hats_error *error) {
    const uint32_t for_new = HATS_PRODUCER_REPLACE | HATS_PRODUCER_PER_LINE | HATS_PRODUCER_SALTED;
    return ((options->flags & for_new) == 0 && options->tenant == NULL &&
            options->session == NULL && options->attribute_count == 0 && options->after == NULL &&
            options->action_field == NULL && options->time_field == NULL &&
            options->assumed_zone == NULL) ||
           hats_fail(error, "appending keeps the header, so it takes no option for a new bundle");
}

static bool check_is_not_packed(const hats_producer *producer, hats_error *error) {
    uint8_t start[HATS_COMPRESSION_MAGIC_SIZE];
    size_t got = 0;
    if (!hats_fd_read_at(producer->old_fd, producer->path, 0, start, sizeof start, &got, error)) {
        return false;
    }
    const hats_compression compression = hats_compression_of((hats_bytes){start, got});
    return compression == HATS_COMPRESSION_NONE ||
           hats_fail(
               error,
               "%s: it is compressed with %s, and appending would put a plain bundle under "
               "that name; unpack it first, or start the next bundle with `hats seal --after`",
               producer->path, hats_compression_format_of(compression).name);
}

static bool lock_bundle(hats_producer *producer, hats_error *error) {
    return hats_output_check_name(producer->path, HATS_REPLACE_EXISTING, error) &&
           hats_output_lock(producer->path, &producer->old_fd, hats_producer_note_waiting, producer,
                            error) &&
           (producer->old_fd >= 0 ||
            hats_fail(error, "%s: there is no such bundle; `hats seal` starts one",
                      producer->path));
}

bool hats_producer_resume(hats_producer *producer, hats_error *error) {
    const hats_producer_options *options = &producer->options;
    resumption r = {.producer = producer};
    if (!check_options(options, error) ||
        (options->previous_key != NULL && !read_previous_key(&r, options->previous_key, error)) ||
        !lock_bundle(producer, error) || !check_is_not_packed(producer, error)) {
        return false;
    }
    r.keys[r.key_count++] = *hats_secret_key_public(options->key);
    const hats_intact_request request = {.purpose = HATS_INTACT_TO_SIGN,
                                         .jobs = options->jobs,
                                         .extra_keys = r.keys,
                                         .extra_key_count = r.key_count,
                                         .consequence = "nothing was signed",
                                         .header = copy_header,
                                         .node = copy_node,
                                         .context = &r};
    hats_intact_result result;
    if (!hats_bundle_check_file_intact(producer->old_fd, producer->path, producer->cpu, &request,
                                       &result, error)) {
        producer->is_rejected = result.is_rejected;
        return false;
    }
    producer->old_nodes = producer->chain.node_count;
    producer->old_entries = producer->chain.entry_count;
    producer->dropped_members = result.unsigned_members;
    return check_sealer(&r, result.seal_key_id, error) &&
           (!producer->is_salted || load_seed(producer, error));
}
