/* No name from the archive becomes a directory, and a file's name is one of Pebble's few, so no
 * member can land outside the scratch directory. */
#include "snapshot.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/last_resort.h"
#include "base/size.h"
#include "pebble.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 128 << 10,
    FED_SIZE = 4 << 10, /* which zstd turns into 128 MiB at most */
    PLACES = 4,         /* of a path, from its end, that say what a member is */
};

typedef struct {
    hats_snapshot *snapshot;
    hats_source source;
    struct archive *archive;
    uint64_t compressed;
    uint64_t unpacked;
    hats_bytes unfed; /* of `input` */
    bool feed_failed;
    hats_buffer text;
    hats_buffer path;     /* of the member in hand */
    hats_pair_list names; /* links, with a slash added, and files named as evidence is */
    hats_error *error;
    uint8_t input[PIECE_SIZE];
    uint8_t output[PIECE_SIZE];
} unpacker;

typedef struct {
    const char *path;         /* without . or empty parts, as unpacking reads it */
    hats_bytes parts[PLACES]; /* the file's own name first */
    bool escapes;
} member;

static bool check_ratio(const unpacker *u, const char *what, uint64_t size, uint64_t free_mib) {
    return size <= (free_mib << 20) + HATS_SNAPSHOT_MAX_RATIO * u->compressed ||
           hats_fail(u->error, "%s more than the limit of %s plus %d times the archive's size",
                     what, hats_size_in_words(free_mib << 20).text, HATS_SNAPSHOT_MAX_RATIO);
}

static bool check_whole_size(const unpacker *u) {
    const int64_t size = archive_filter_bytes(u->archive, 0);
    return size < 0 || check_ratio(u, "it unpacks to", (uint64_t)size, HATS_SNAPSHOT_WHOLE_MIB);
}

/* libarchive skips members and padding without returning, so the size is checked from here. */
static la_ssize_t feed(struct archive *archive, void *context, const void **data) {
    (void)archive;
    unpacker *u = context;
    bool ok = check_whole_size(u);
    if (ok && u->unfed.size == 0) {
        u->unfed.data = u->input;
        ok = u->source.read(u->source.context, u->input, PIECE_SIZE, &u->unfed.size, u->error);
    }
    hats_bytes fed = {0};
    ok = ok && hats_take(&u->unfed, u->unfed.size < FED_SIZE ? u->unfed.size : FED_SIZE, &fed);
    u->feed_failed = u->feed_failed || !ok;
    u->compressed += fed.size;
    *data = fed.data;
    return ok ? (la_ssize_t)fed.size : -1;
}

static bool unreadable(unpacker *u) {
    if (u->feed_failed) {
        return false;
    }
    const char *cause = archive_error_string(u->archive);
    /* Where its own calloc fails, libarchive may give no cause. */
    return (cause != NULL ? archive_errno(u->archive) : errno) == ENOMEM
               ? hats_out_of_memory(u->error)
               : hats_fail(u->error, "it is damaged, cut short or not a .tar.zst archive (%s)",
                           cause != NULL ? cause : "no cause given");
}

static void tidy(const char *path, hats_buffer *out) {
    hats_buffer_truncate(out, 0);
    for (const char *rest = path; *rest != '\0'; rest += *rest == '/') {
        const hats_bytes part = {(const uint8_t *)rest, strcspn(rest, "/")};
        if (part.size > 0 && !hats_bytes_is(part, ".")) {
            hats_buffer_append_text(out, out->size > 0 || path[0] == '/' ? "/" : "");
            hats_buffer_append(out, part.data, part.size);
        }
        rest += part.size;
    }
}

static member split(const char *path) {
    member m = {.path = path, .escapes = path[0] == '/'};
    for (const char *part = path; *part != '\0'; part += *part == '/') {
        memmove(m.parts + 1, m.parts, sizeof m.parts - sizeof *m.parts);
        m.parts[0] = (hats_bytes){(const uint8_t *)part, strcspn(part, "/")};
        m.escapes |= hats_bytes_is(m.parts[0], "..");
        part += m.parts[0].size;
    }
    return m;
}

static bool is_of_store(const member *m) {
    return hats_bytes_is(m->parts[3], "cortex") && hats_bytes_is(m->parts[1], "store") &&
           hats_pebble_is_store_file((const char *)m->parts[0].data);
}

static bool is_of_run(const member *m) {
    uint64_t number;
    hats_bytes kind;
    return hats_bytes_is(m->parts[2], "journal") &&
           hats_run_file_number(m->parts[0], &number, &kind);
}

/* Reads the member's next piece into `output`; `*got` is 0 at its end. */
static bool read_piece(unpacker *u, size_t *got) {
    const la_ssize_t size = archive_read_data(u->archive, u->output, PIECE_SIZE);
    if (size < 0) {
        return unreadable(u);
    }
    *got = (size_t)size;
    u->unpacked += *got;
    return check_ratio(u, "its stores and envelopes take", u->unpacked, HATS_SNAPSHOT_KEPT_MIB);
}

static bool keep_envelope(unpacker *u, const member *m, int64_t size) {
    if (size > HATS_SNAPSHOT_MAX_ENVELOPE) {
        return hats_fail(u->error, "%s is over the limit of %d MiB for an envelope", m->path,
                         HATS_SNAPSHOT_MAX_ENVELOPE >> 20);
    }
    u->unpacked += strlen(m->path);
    hats_buffer_truncate(&u->text, 0);
    for (size_t got = 1; got > 0;) {
        if (!read_piece(u, &got)) {
            return false;
        }
        hats_buffer_append(&u->text, u->output, got);
    }
    return (!u->text.failed || hats_out_of_memory(u->error)) &&
           hats_pair_list_add(&u->snapshot->envelopes, hats_bytes_of(m->path),
                              hats_buffer_bytes(&u->text), u->error);
}

static bool add_store(unpacker *u, hats_bytes name) {
    hats_snapshot *s = u->snapshot;
    if (s->store_count == HATS_SNAPSHOT_MAX_STORES) {
        return hats_fail(u->error, "it has more than the limit of %d stores",
                         HATS_SNAPSHOT_MAX_STORES);
    }
    if (s->scratch.path[0] == '\0' && !hats_scratch_directory_make(&s->scratch, u->error)) {
        return false;
    }
    hats_buffer_truncate(&u->text, 0);
    hats_buffer_printf(&u->text, "%s/%zu", s->scratch.path, s->store_count);
    const hats_snapshot_store store = {hats_arena_copy(&s->arena, name.data, name.size),
                                       hats_arena_text(&s->arena, hats_buffer_text(&u->text))};
    if (u->text.failed || store.name == NULL || store.directory == NULL) {
        return hats_out_of_memory(u->error);
    }
    s->stores[s->store_count++] = store;
    return mkdir(store.directory, 0700) == 0 ||
           hats_fail(u->error, "cannot make %s: %s", store.directory, strerror(errno));
}

static bool unpack_store_file(unpacker *u, const member *m) {
    const char *file = (const char *)m->parts[0].data;
    const hats_bytes name = {(const uint8_t *)m->path, (size_t)(file - m->path) - 1};
    size_t place = 0;
    while (place < u->snapshot->store_count &&
           !hats_bytes_is(name, u->snapshot->stores[place].name)) {
        place++;
    }
    if (place == u->snapshot->store_count && !add_store(u, name)) {
        return false;
    }
    hats_buffer_truncate(&u->text, 0);
    hats_buffer_printf(&u->text, "%s/%s", u->snapshot->stores[place].directory, file);
    if (u->text.failed) {
        return hats_out_of_memory(u->error);
    }
    const char *path = hats_buffer_text(&u->text);
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0) {
        return errno == EEXIST ? hats_fail(u->error, "%s is in the archive twice", m->path)
                               : hats_fail(u->error, "cannot make %s: %s", path, strerror(errno));
    }
    bool ok = true;
    for (size_t got = 1; ok && got > 0;) {
        ok = read_piece(u, &got) && hats_fd_write(fd, path, u->output, got, u->error);
    }
    close(fd);
    return ok;
}

static bool has_name_of_evidence(const member *m) {
    uint64_t number;
    hats_bytes kind;
    return m->parts[0].size > 0 && (hats_pebble_is_store_file((const char *)m->parts[0].data) ||
                                    hats_run_file_number(m->parts[0], &number, &kind));
}

static bool note_name(unpacker *u, const member *m, bool is_link) {
    hats_buffer_truncate(&u->text, 0);
    hats_buffer_printf(&u->text, "%s%s", m->path, is_link ? "/" : "");
    u->unpacked += u->text.size;
    return (!u->text.failed || hats_out_of_memory(u->error)) &&
           check_ratio(u, "its stores, envelopes and links take", u->unpacked,
                       HATS_SNAPSHOT_KEPT_MIB) &&
           hats_pair_list_add(&u->names, hats_buffer_bytes(&u->text), hats_bytes_of(""), u->error);
}

/* Unpacking would put such a member where the link leads, which may be a store or a run. */
static bool check_none_is_beneath_link(unpacker *u) {
    hats_pair_list_sort(&u->names);
    for (size_t i = 1; i < u->names.count; i++) {
        const hats_bytes link = u->names.pairs[i - 1].key, next = u->names.pairs[i].key;
        if (link.data[link.size - 1] == '/' && next.size > link.size &&
            memcmp(next.data, link.data, link.size) == 0) {
            return hats_fail(u->error, "the member %s lies beneath a link",
                             hats_excerpt(next).text);
        }
    }
    return true;
}

static bool take_member(unpacker *u, struct archive_entry *entry) {
    const char *path = archive_entry_pathname(entry);
    const int64_t size = archive_entry_size(entry);
    tidy(path != NULL ? path : "", &u->path);
    if (u->path.failed) {
        return hats_out_of_memory(u->error);
    }
    const member m = split(hats_buffer_text(&u->path));
    const bool is_link =
        archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry) != NULL;
    if (!is_link && !has_name_of_evidence(&m)) {
        return true;
    }
    if (m.escapes) {
        return hats_fail(u->error, "the member %s leads out of the archive", m.path);
    }
    if (!note_name(u, &m, is_link)) {
        return false;
    }
    if (!is_of_store(&m) && !is_of_run(&m)) {
        return true;
    }
    if (archive_entry_filetype(entry) != AE_IFREG || is_link) {
        return hats_fail(u->error, "the member %s is a link or a device, not a file", m.path);
    }
    return is_of_run(&m) ? keep_envelope(u, &m, size) : unpack_store_file(u, &m);
}

/* The entry and the callback are set apart because libarchive does not check that it got the memory
 * for its own. */
static bool take_members(unpacker *u, struct archive_entry *entry) {
    /* Anything but ARCHIVE_OK would mean running an outside program to decompress. */
    if (archive_read_support_filter_zstd(u->archive) != ARCHIVE_OK) {
        return hats_fault(u->error, "libarchive cannot read zstd by itself");
    }
    /* Reading on past the tar's end makes the decompressor check its checksum. */
    if (archive_read_support_format_tar(u->archive) != ARCHIVE_OK ||
        archive_read_set_options(u->archive, "tar:read_concatenated_archives") != ARCHIVE_OK ||
        archive_read_set_read_callback(u->archive, feed) != ARCHIVE_OK ||
        archive_read_set_callback_data(u->archive, u) != ARCHIVE_OK) {
        return hats_out_of_memory(u->error);
    }
    errno = 0;
    if (archive_read_open1(u->archive) != ARCHIVE_OK) {
        return unreadable(u);
    }
    for (size_t count = 0;; count++) {
        const int status = archive_read_next_header2(u->archive, entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            return (status == ARCHIVE_EOF && !u->feed_failed) || unreadable(u);
        }
        if (count == HATS_SNAPSHOT_MAX_MEMBERS) {
            return hats_fail(u->error, "it has more than the limit of %d members",
                             HATS_SNAPSHOT_MAX_MEMBERS);
        }
        if (!take_member(u, entry)) {
            return false;
        }
    }
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const hats_snapshot_store *)a)->name, ((const hats_snapshot_store *)b)->name);
}

static bool put_in_order(hats_snapshot *snapshot, hats_error *error) {
    qsort(snapshot->stores, snapshot->store_count, sizeof *snapshot->stores, by_name);
    const hats_bytes *repeated = hats_pair_list_sort(&snapshot->envelopes);
    if (repeated != NULL) {
        return hats_fail(error, "%s is in the archive twice", hats_excerpt(*repeated).text);
    }
    return snapshot->store_count > 0 || snapshot->envelopes.count > 0 ||
           hats_fail(error, "this is not a Matrix snapshot: it has no cortex/ACTOR/store/ and no "
                            "journal/INTENT/");
}

hats_snapshot *hats_snapshot_open(hats_source archive, hats_error *error) {
    hats_snapshot *snapshot = calloc(1, sizeof *snapshot);
    unpacker *u = calloc(1, sizeof *u);
    hats_distrust_exit();
    struct archive *reader = archive_read_new();
    struct archive_entry *entry = archive_entry_new();
    bool ok = (snapshot != NULL && u != NULL && reader != NULL && entry != NULL) ||
              hats_out_of_memory(error);
    if (ok) {
        u->snapshot = snapshot;
        u->source = archive;
        u->archive = reader;
        u->error = error;
        ok = take_members(u, entry) && check_none_is_beneath_link(u) &&
             put_in_order(snapshot, error);
        hats_buffer_free(&u->text);
        hats_buffer_free(&u->path);
        hats_pair_list_free(&u->names);
    }
    archive_entry_free(entry);
    archive_read_free(reader);
    hats_trust_exit();
    free(u);
    if (!ok) {
        hats_snapshot_close(snapshot);
        return NULL;
    }
    return snapshot;
}

void hats_snapshot_close(hats_snapshot *snapshot) {
    if (snapshot == NULL) {
        return;
    }
    hats_scratch_directory_remove(&snapshot->scratch);
    hats_pair_list_free(&snapshot->envelopes);
    hats_arena_free(&snapshot->arena);
    free(snapshot);
}
