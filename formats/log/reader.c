#include "log/reader.h"

#include "base/file.h"
#include "compress/stream.h"
#include "json/pointer.h"

#include <openssl/crypto.h>
#include <stdlib.h>

enum {
    /* Room for the longest entry that is kept, and for enough work to be worth some threads. */
    WINDOW_SIZE = 3 * HATS_LOG_MAX_KEPT,
    MAX_ENTRIES = 16384,
    UTF16_SAMPLE = 64,
    UTF16_LEAST_SAMPLE = 8,
};

struct hats_log_reader {
    hats_log_options options;
    uint8_t seed[HATS_LOG_SEED_SIZE];
    hats_unpacker *unpacker;
    bool has_begun; /* the window has had the start of the log */
    bool has_ended; /* nothing follows the window */
    uint64_t lines_split;
    uint64_t next_number;
    hats_log_totals totals;

    hats_bytes rest; /* of the window, from the start of a line */
    size_t count;    /* entries that are hashed */
    size_t returned; /* of those */
    hats_log_entry *entries;
    uint8_t *digests;
    uint8_t *window;
};

static bool read_file(void *context, uint8_t *out, size_t size, size_t *got, hats_error *error) {
    const hats_log_file *file = context;
    return hats_fd_read(file->fd, file->name, out, size, got, error);
}

hats_source hats_log_source(hats_log_file *file) {
    return (hats_source){read_file, file};
}

/* Moves the rest to the front of the window, and reads on after it. */
static bool refill(hats_log_reader *reader, hats_error *error) {
    const size_t kept = reader->rest.size;
    if (kept > 0) {
        memmove(reader->window, reader->rest.data, kept);
    }
    size_t got = 0;
    if (!hats_unpacker_read(reader->unpacker, reader->window + kept, (uint32_t)(WINDOW_SIZE - kept),
                            &got, error)) {
        return false;
    }
    reader->rest = (hats_bytes){reader->window, kept + got};
    reader->has_ended = reader->rest.size < WINDOW_SIZE;
    return true;
}

static void skip(hats_log_reader *reader, size_t size) {
    reader->rest.data += size;
    reader->rest.size -= size;
}

/* A byte order mark or, as `iconv -t UTF-16LE` writes none, ASCII with a NUL beside each letter. */
static bool is_utf16(hats_bytes start) {
    if (hats_bytes_start_with(start, "\xff\xfe") || hats_bytes_start_with(start, "\xfe\xff")) {
        return true;
    }
    if (start.size < UTF16_LEAST_SAMPLE) {
        return false;
    }
    const size_t high = start.data[0] == 0 ? 0 : 1;
    for (size_t i = 0; i < start.size && i < UTF16_SAMPLE; i++) {
        if ((start.data[i] == 0) != (i % 2 == high)) {
            return false;
        }
    }
    return true;
}

static bool has_only_crs(hats_bytes start) {
    size_t crs = 0;
    for (size_t i = 0; i < start.size; i++) {
        if (start.data[i] == '\n') {
            return false;
        }
        crs += start.data[i] == '\r' && i + 1 < start.size;
    }
    return crs > 0;
}

static bool begin(hats_log_reader *reader, hats_error *error) {
    reader->has_begun = true;
    if (hats_unpacker_compression(reader->unpacker) != HATS_COMPRESSION_NONE) {
        reader->options.may_grow = false;
    }
    if (!refill(reader, error)) {
        return false;
    }
    if (is_utf16(reader->rest)) {
        return hats_fail(error,
                         "%s: the log is in UTF-16, whose lines cannot be split bytewise; convert "
                         "it, as with `iconv -f UTF-16 -t UTF-8`",
                         reader->options.name);
    }
    if (hats_bytes_start_with(reader->rest, "\xef\xbb\xbf")) {
        skip(reader, 3);
    }
    reader->totals.has_only_crs = has_only_crs(reader->rest);
    return true;
}

static bool start(hats_log_reader *reader, hats_error *error) {
    reader->entries = malloc(MAX_ENTRIES * sizeof *reader->entries);
    reader->digests = malloc(MAX_ENTRIES * HATS_HASH_SIZE);
    reader->window = malloc(WINDOW_SIZE);
    if (reader->entries == NULL || reader->digests == NULL || reader->window == NULL) {
        return hats_out_of_memory(error);
    }
    reader->unpacker = hats_unpacker_open(reader->options.source, reader->options.name, error);
    if (reader->unpacker == NULL) {
        return false;
    }
    /* How such a file is read is left to the first request: see hats_log_read_against. */
    return hats_starts_with_skippable_frame(hats_unpacker_stored_start(reader->unpacker)) ||
           begin(reader, error);
}

hats_log_reader *hats_log_open(const hats_log_options *options, hats_error *error) {
    hats_log_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    reader->options = *options;
    if (options->seed != NULL) {
        memcpy(reader->seed, options->seed, sizeof reader->seed);
        reader->options.seed = reader->seed;
    }
    if (!start(reader, error)) {
        hats_log_close(reader);
        return NULL;
    }
    return reader;
}

void hats_log_close(hats_log_reader *reader) {
    if (reader != NULL) {
        OPENSSL_cleanse(reader->seed, sizeof reader->seed);
        hats_unpacker_close(reader->unpacker);
        free(reader->window);
        free(reader->digests);
        free(reader->entries);
        free(reader);
    }
}

/* The first line of some bytes, as far as they go. */
typedef struct {
    hats_bytes entry; /* without CR and LF */
    size_t size;      /* with them */
    bool has_lf;
} line_view;

static line_view first_line(hats_bytes rest) {
    const uint8_t *lf = memchr(rest.data, '\n', rest.size);
    size_t size = lf != NULL ? (size_t)(lf - rest.data) : rest.size;
    line_view line = {.size = size + (lf != NULL), .has_lf = lf != NULL};
    size -= size > 0 && rest.data[size - 1] == '\r';
    line.entry = (hats_bytes){rest.data, size};
    return line;
}

static void add_line(hats_log_reader *reader, const line_view *line) {
    reader->lines_split++;
    if (line->entry.size > 0) {
        reader->entries[reader->count++] = (hats_log_entry){
            reader->next_number++, reader->lines_split, line->entry.size, line->entry.data};
    }
    skip(reader, line->size);
}

static bool add_long_line(hats_log_reader *reader, hats_error *error) {
    const hats_log_options *options = &reader->options;
    hats_log_entry entry = {reader->next_number, reader->lines_split + 1, 0, NULL};
    uint8_t salt[HATS_LOG_SALT_SIZE];
    if (options->seed != NULL) {
        hats_log_salt(options->seed, entry.number, salt);
    }
    hats_keccak sponge;
    hats_log_digest_start(&sponge, options->seed != NULL ? salt : NULL);
    line_view line;
    for (;;) {
        line = first_line(reader->rest);
        if (options->long_entry != NULL && line.entry.size > 0 &&
            !options->long_entry(options->context, &entry, line.entry, error)) {
            return false;
        }
        hats_keccak_absorb(&sponge, line.entry.data, line.entry.size);
        entry.size += line.entry.size;
        if (line.has_lf || reader->has_ended) {
            break;
        }
        skip(reader, line.entry.size); /* a CR stays, until it is known what follows it */
        if (!refill(reader, error)) {
            return false;
        }
    }
    skip(reader, line.size);
    if (!line.has_lf && options->may_grow) {
        reader->totals.unfinished_line = entry.line;
        return true;
    }
    hats_sha3_256_final(&sponge, reader->digests);
    reader->entries[reader->count++] = entry;
    reader->lines_split++;
    reader->next_number++;
    return true;
}

static bool is_json_object(hats_bytes text, bool *answer, hats_error *error) {
    const hats_pointer whole = {NULL, 0};
    hats_pointer_finder *finder = hats_pointer_finder_new(&whole, 1);
    if (finder == NULL) {
        return hats_out_of_memory(error);
    }
    const hats_pointer_value *value = hats_pointer_find(finder, text, error);
    const bool ok = value != NULL;
    *answer = ok && value->outcome == HATS_POINTER_FOUND && value->type == HATS_JSON_OBJECT;
    hats_pointer_finder_free(finder);
    return ok;
}

static bool add_last_line(hats_log_reader *reader, const line_view *line, hats_error *error) {
    bool is_whole = true;
    if (reader->options.may_grow && line->entry.size > 0 &&
        !is_json_object(line->entry, &is_whole, error)) {
        return false;
    }
    if (is_whole) {
        add_line(reader, line);
    } else {
        reader->totals.unfinished_line = reader->lines_split + 1;
        skip(reader, line->size);
    }
    return true;
}

/* Entries point into the window, so it moves only while there are none. */
static bool split_and_hash(hats_log_reader *reader, hats_error *error) {
    reader->count = reader->returned = 0;
    while (reader->count < MAX_ENTRIES && (reader->rest.size > 0 || !reader->has_ended)) {
        const line_view line = first_line(reader->rest);
        const bool is_long = line.entry.size > HATS_LOG_MAX_KEPT;
        if (line.has_lf && !is_long) {
            add_line(reader, &line);
        } else if (reader->count > 0) {
            break;
        } else if (is_long) {
            return add_long_line(reader, error);
        } else if (!(reader->has_ended ? add_last_line(reader, &line, error)
                                       : refill(reader, error))) {
            return false;
        }
    }
    hats_log_digests(reader->options.cpu, reader->options.jobs, reader->options.seed,
                     reader->entries, reader->count, reader->digests);
    return true;
}

bool hats_log_read(hats_log_reader *reader, size_t most, hats_log_chunk *chunk, hats_error *error) {
    *chunk = (hats_log_chunk){0};
    if (!reader->has_begun && !begin(reader, error)) {
        return false;
    }
    if (reader->returned == reader->count && !split_and_hash(reader, error)) {
        return false;
    }
    const size_t ready = reader->count - reader->returned;
    *chunk = (hats_log_chunk){reader->entries + reader->returned,
                              reader->digests + reader->returned * HATS_HASH_SIZE,
                              ready < most ? ready : most};
    reader->returned += chunk->count;
    reader->totals.entries += chunk->count;
    reader->totals.lines =
        chunk->count > 0 ? chunk->entries[chunk->count - 1].line : reader->lines_split;
    return true;
}

static bool was_sealed_as_stored(const hats_log_reader *reader, const uint8_t *first_digest) {
    const hats_bytes line = first_line(hats_unpacker_stored_start(reader->unpacker)).entry;
    const hats_log_entry entry = {.line = 1, .size = line.size, .data = line.data};
    uint8_t digest[HATS_HASH_SIZE];
    hats_log_digests(reader->options.cpu, 1, reader->options.seed, &entry, 1, digest);
    return memcmp(digest, first_digest, HATS_HASH_SIZE) == 0;
}

bool hats_log_read_against(hats_log_reader *reader, hats_bytes sealed, hats_log_chunk *chunk,
                           hats_error *error) {
    if (!reader->has_begun && was_sealed_as_stored(reader, sealed.data)) {
        hats_unpacker_leave_packed(reader->unpacker);
    }
    return hats_log_read(reader, sealed.size / HATS_HASH_SIZE, chunk, error);
}

hats_log_totals hats_log_totals_of(const hats_log_reader *reader) {
    hats_log_totals totals = reader->totals;
    totals.source_bytes = hats_unpacker_consumed(reader->unpacker);
    return totals;
}

void hats_log_renumber(hats_log_reader *reader, uint64_t number) {
    reader->next_number = number + (reader->count - reader->returned);
}
