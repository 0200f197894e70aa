/* The files of a Pebble directory, checked before RocksDB sees them. */
#include "pebble.h"

#include "base/escape.h"
#include "base/file.h"
#include "base/number.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_DIGITS = 18,
    MAX_TEXT_FILE = 1 << 20,
};

#define FORMAT_MARKER "marker.format-version."
#define COPY_AGAIN "copy the store again, best while Matrix is stopped"

typedef struct {
    DIR *directory;
    hats_buffer contents; /* of the file read last */
    hats_pebble_manifest manifest;
    uint64_t *logs; /* the live ones */
    size_t log_count;
    size_t log_capacity;
    bool has_options;
    hats_error *error;
} surveyor;

static bool is_numbered(const char *name, const char *prefix, const char *suffix,
                        uint64_t *number) {
    if (strncmp(name, prefix, strlen(prefix)) != 0) {
        return false;
    }
    hats_bytes rest = hats_bytes_of(name + strlen(prefix));
    const hats_bytes digits = hats_take_digits(&rest);
    return digits.size <= MAX_DIGITS && hats_number_parse(digits, UINT64_MAX, number) &&
           hats_bytes_is(rest, suffix);
}

bool hats_pebble_is_store_file(const char *name) {
    uint64_t number;
    return strcmp(name, "CURRENT") == 0 || is_numbered(name, "", ".sst", &number) ||
           is_numbered(name, "", ".log", &number) || is_numbered(name, "MANIFEST-", "", &number) ||
           is_numbered(name, "OPTIONS-", "", &number) ||
           (strncmp(name, FORMAT_MARKER, strlen(FORMAT_MARKER)) == 0 && strchr(name, '/') == NULL);
}

static bool find_file(surveyor *s, const char *name, const char *what, uint64_t *size) {
    struct stat status;
    if (fstatat(dirfd(s->directory), name, &status, 0) != 0) {
        return errno == ENOENT ? hats_fail(s->error, "%s %s is missing; " COPY_AGAIN, what, name)
                               : hats_fail(s->error, "%s: %s", name, strerror(errno));
    }
    *size = (uint64_t)status.st_size;
    return S_ISREG(status.st_mode) || hats_fail(s->error, "%s is not a regular file", name);
}

static bool read_file(surveyor *s, const char *name, const char *what, size_t limit) {
    uint64_t size;
    if (!find_file(s, name, what, &size)) {
        return false;
    }
    const int fd = openat(dirfd(s->directory), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        return hats_fail(s->error, "%s: %s", name, strerror(errno));
    }
    hats_buffer_truncate(&s->contents, 0);
    const bool ok = hats_fd_read_all(fd, name, limit, &s->contents, s->error);
    close(fd);
    return ok;
}

static bool failed_in(surveyor *s, const char *name) {
    hats_error_in_file(s->error, name);
    return false;
}

static bool check_options(surveyor *s, const char *name) {
    static const char setting[] = "format_major_version=";
    s->has_options = true;
    if (!read_file(s, name, "the file", MAX_TEXT_FILE)) {
        return false;
    }
    const char *found = strstr(hats_buffer_text(&s->contents), setting);
    const char *value = found != NULL ? found + sizeof setting - 1 : "";
    const hats_bytes version = {(const uint8_t *)value, strcspn(value, "\r\n")};
    return hats_bytes_is(version, "1") ||
           hats_fail(s->error,
                     "unknown Pebble format: %s has format_major_version=%s, and hats reads only 1",
                     name, hats_excerpt(version).text);
}

static bool check_format(surveyor *s, const char *name) {
    uint64_t number;
    if (strncmp(name, FORMAT_MARKER, strlen(FORMAT_MARKER)) == 0) {
        return hats_fail(s->error,
                         "unknown Pebble format: the store has %s, and hats reads only format "
                         "major version 1",
                         name);
    }
    return !is_numbered(name, "OPTIONS-", "", &number) || check_options(s, name);
}

static bool note_log(surveyor *s, const char *name) {
    uint64_t number;
    if (!is_numbered(name, "", ".log", &number) || number < s->manifest.first_log) {
        return true;
    }
    uint64_t *logs = hats_grow(s->logs, &s->log_capacity, s->log_count + 1, sizeof *logs);
    if (logs == NULL) {
        return hats_out_of_memory(s->error);
    }
    s->logs = logs;
    logs[s->log_count++] = number;
    return true;
}

static bool for_each_name(surveyor *s, bool (*take)(surveyor *s, const char *name)) {
    rewinddir(s->directory);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(s->directory);
        if (entry == NULL) {
            return errno == 0 || hats_fail(s->error, "cannot list it: %s", strerror(errno));
        }
        if (!take(s, entry->d_name)) {
            return false;
        }
    }
}

static bool read_manifest(surveyor *s, hats_pebble_file_state *state) {
    if (faccessat(dirfd(s->directory), "CURRENT", F_OK, 0) != 0 && !s->has_options) {
        if (faccessat(dirfd(s->directory), "cortex", F_OK, 0) == 0) {
            return hats_fail(s->error, "this is Matrix's whole data directory; name a store, "
                                       "cortex/ACTOR/store, or verify journal with that as "
                                       "--store, or give the .tar.zst archive");
        }
        return hats_fail(s->error, "this is not a Matrix store: it has no CURRENT file; a store "
                                   "is a directory such as cortex/ACTOR/store");
    }
    if (!read_file(s, "CURRENT", "the file", MAX_TEXT_FILE)) {
        return false;
    }
    uint64_t number;
    if (!is_numbered(hats_buffer_text(&s->contents), "MANIFEST-", "\n", &number)) {
        return hats_fail(s->error, "CURRENT does not hold a manifest's name and a line feed");
    }
    (void)snprintf(state->name, sizeof state->name, "MANIFEST-%06" PRIu64, number);
    return read_file(s, state->name, "the manifest", HATS_PEBBLE_MAX_LOG) &&
           (hats_pebble_read_manifest(hats_buffer_bytes(&s->contents), &s->manifest, &state->end,
                                      s->error) ||
            failed_in(s, state->name));
}

static bool check_tables(surveyor *s) {
    for (size_t i = 0; i < s->manifest.count; i++) {
        const hats_pebble_table *table = &s->manifest.tables[i];
        char name[32];
        uint64_t size;
        (void)snprintf(name, sizeof name, "%06" PRIu64 ".sst", table->number);
        if (!find_file(s, name, "the table", &size)) {
            return false;
        }
        if (size != table->size) {
            return hats_fail(s->error,
                             "the table %s has %" PRIu64 " bytes where the manifest says %" PRIu64
                             "; " COPY_AGAIN,
                             name, size, table->size);
        }
    }
    return true;
}

static int ascending(const void *left, const void *right) {
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool check_logs(surveyor *s, hats_pebble_survey *survey) {
    if (s->log_count > 0) {
        qsort(s->logs, s->log_count, sizeof *s->logs, ascending);
    }
    const uint64_t first = s->manifest.first_log;
    if (s->log_count == 0 || (first != 0 && s->logs[0] != first)) {
        return hats_fail(s->error, "the log %06" PRIu64 ".log is missing; " COPY_AGAIN, first);
    }
    hats_pebble_file_state *log = &survey->log;
    hats_pebble_sequence sequence = {0};
    size_t allowance = HATS_PEBBLE_MAX_LOG;
    for (size_t i = 0; i < s->log_count; i++) {
        if (log->end.ending != HATS_PEBBLE_WHOLE) {
            return hats_fail(s->error,
                             "%s: it is cut short or has a bad checksum at offset %zu, and a "
                             "newer log follows it; " COPY_AGAIN,
                             log->name, log->end.offset);
        }
        (void)snprintf(log->name, sizeof log->name, "%06" PRIu64 ".log", s->logs[i]);
        if (!read_file(s, log->name, "the log", allowance)) {
            return false;
        }
        allowance -= s->contents.size;
        if (!hats_pebble_check_log(hats_buffer_bytes(&s->contents), s->logs[i], &sequence,
                                   &log->end, s->error)) {
            return failed_in(s, log->name);
        }
    }
    const bool is_log_ahead = sequence.has_any && sequence.next > s->manifest.last_sequence;
    survey->last_sequence = is_log_ahead ? sequence.next - 1 : s->manifest.last_sequence;
    return true;
}

bool hats_pebble_survey_files(const char *directory, hats_pebble_survey *survey,
                              hats_error *error) {
    *survey = (hats_pebble_survey){0};
    surveyor s = {.directory = opendir(directory), .error = error};
    if (s.directory == NULL) {
        return errno == ENOMEM ? hats_out_of_memory(error)
                               : hats_fail(error, "cannot open it: %s", strerror(errno));
    }
    const bool ok = for_each_name(&s, check_format) && read_manifest(&s, &survey->manifest) &&
                    (s.has_options || hats_fail(error, "unknown Pebble format: the OPTIONS file, "
                                                       "which states it, is missing")) &&
                    check_tables(&s) && for_each_name(&s, note_log) && check_logs(&s, survey);
    closedir(s.directory);
    hats_buffer_free(&s.contents);
    free(s.manifest.tables);
    free(s.logs);
    return ok;
}
