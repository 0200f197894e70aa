/* The output waits in an unlinked file, so that a run which is killed leaves nothing behind. */
#include "redirect.h"

#include "output.h"
#include "output_file.h"
#include "parse.h"

#include "base/file.h"
#include "tools/report/verdict.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *destination(const hats_arguments *arguments) {
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const hats_flag *flag =
            hats_flag_named(arguments->command->flags, arguments->flags[i].name);
        if (flag != NULL && (flag->traits & HATS_FLAG_REDIRECTS) != 0) {
            return strcmp(arguments->flags[i].value, "-") != 0 ? arguments->flags[i].value : NULL;
        }
    }
    return NULL;
}

void hats_redirect_imply_format(hats_arguments *arguments) {
    static const char *const formats[][2] = {{".json", "json"},    {".jsonl", "jsonl"},
                                             {".ndjson", "jsonl"}, {".xml", "junit"},
                                             {".html", "html"},    {".htm", "html"}};
    const char *path = destination(arguments);
    const char *suffix = path != NULL ? strrchr(path, '.') : NULL;
    for (size_t i = 0; suffix != NULL && i < HATS_COUNT(formats); i++) {
        if (hats_bytes_is_any_case(hats_bytes_of(suffix), formats[i][0]) &&
            !hats_flag_given(arguments, "format")) {
            arguments->flags[arguments->flag_count++] = (hats_argument){"format", formats[i][1]};
        }
    }
}

enum {
    END_SIZE = 64 * 1024
};

/* The first and the last bytes of a file, which may overlap. */
typedef struct {
    char head[END_SIZE];
    char tail[END_SIZE];
} file_ends;

static bool read_ends(const char *path, uint64_t size, file_ends *ends, hats_error *error) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        return hats_fail(error, "%s: cannot open: %s", path, strerror(errno));
    }
    size_t head = 0, tail = 0;
    const bool ok = hats_fd_read_at(fd, path, 0, ends->head, END_SIZE - 1, &head, error) &&
                    hats_fd_read_at(fd, path, size < END_SIZE ? 0 : size - END_SIZE + 1, ends->tail,
                                    END_SIZE - 1, &tail, error);
    close(fd);
    ends->head[head] = ends->tail[tail] = '\0';
    return ok;
}

static bool has(const file_ends *ends, const char *text) {
    return strstr(ends->head, text) != NULL || strstr(ends->tail, text) != NULL;
}

static bool starts_with_status(const char *text) {
    bool found = false;
    for (hats_verdict verdict = 0; verdict < HATS_VERDICT_COUNT; verdict++) {
        found |= verdict != HATS_VERDICT_NONE &&
                 hats_bytes_start_with(hats_bytes_of(text), hats_verdicts[verdict].status);
    }
    return found;
}

/* Its start alone does not tell: a log, too, may begin with {"input": or with FAILED. */
static bool is_report(const file_ends *ends) {
    static const char *const forms[][2] = {
        {"{\"input\":", "\"verifier_version\":"},
        {"{\"summary\":", "\"verifier_version\":"},
        {"{\n  \"bundles\":", "\"verifier_version\":"},
        {"{\n  \"status\":", "\"verifier_version\":"},
        {"<?xml ", "<testsuites name=\"hats\""},
        {"<!DOCTYPE html>", "<footer>\n<p>Checked by hats"},
    };
    static const char *const in_text[] = {"\n  Intact        ", "\n  Error         ",
                                          "\n  Nodes         ", "\nNot checked: Whether later"};
    bool found = false;
    for (size_t i = 0; i < HATS_COUNT(forms); i++) {
        found |=
            hats_bytes_start_with(hats_bytes_of(ends->head), forms[i][0]) && has(ends, forms[i][1]);
    }
    for (size_t i = 0; i < HATS_COUNT(in_text); i++) {
        found |= starts_with_status(ends->head) && has(ends, in_text[i]);
    }
    return found;
}

/* With `-o *.json`, or with the report's name forgotten, it is an input that would be replaced. */
static bool check_is_report(const hats_command *command, const char *path, uint64_t size,
                            hats_error *error) {
    file_ends ends;
    if (!read_ends(path, size, &ends, error)) {
        return false;
    }
    if (hats_flag_named(command->flags, "shard") == NULL &&
        (strstr(ends.tail, "\"shard\":{") != NULL || strstr(ends.tail, "\"shard\": {") != NULL)) {
        return hats_fail(error,
                         "%s: this is a shard's results, and will not be overwritten; put the "
                         "report's name after -o",
                         path);
    }
    return size == 0 || is_report(&ends) || hats_fail_not_replaceable(path, "a report", error);
}

/* Takes over `fd`. */
static bool print_into(int fd, const char *path, hats_error *error) {
    const bool ok = fd >= 0 && dup2(fd, STDOUT_FILENO) >= 0;
    const int cause = errno;
    if (fd >= 0 && fd != STDOUT_FILENO) {
        close(fd);
    }
    return ok || hats_fail(error, "%s: cannot write: %s", path, strerror(cause));
}

/* Renaming over a link would replace the link itself. NULL if memory runs out. */
static char *final_name(const char *path) {
    char *resolved = realpath(path, NULL);
    return resolved != NULL || errno == ENOMEM ? resolved : strdup(path);
}

static bool is_standard_output(const struct stat *file) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev &&
           output.st_ino == file->st_ino;
}

bool hats_redirect_begin(const hats_arguments *arguments, hats_redirect *redirect,
                         hats_error *error) {
    const char *name = destination(arguments);
    struct stat existing;
    *redirect = (hats_redirect){0};
    const bool exists = name != NULL && stat(name, &existing) == 0;
    if (name == NULL || (exists && is_standard_output(&existing))) {
        return true;
    }
    if (exists && !S_ISREG(existing.st_mode)) {
        return print_into(open(name, O_WRONLY | O_CLOEXEC), name, error);
    }
    if (exists && (!hats_check_is_no_input(arguments, name, error) ||
                   !check_is_report(arguments->command, name, (uint64_t)existing.st_size, error))) {
        return false;
    }
    *redirect = (hats_redirect){final_name(name), exists ? existing.st_mode & 0666 : 0666};
    if (redirect->path == NULL) {
        return hats_out_of_memory(error);
    }
    hats_new_file trial; /* so that a place which cannot be written is found before the work */
    int scratch = -1;
    const bool can_create = hats_new_file_open(&trial, redirect->path, redirect->mode, error);
    hats_new_file_close(&trial);
    if (can_create && exists && unlink(redirect->path) != 0) {
        return hats_fail(error, "%s: cannot replace: %s", name, strerror(errno));
    }
    return can_create && hats_scratch_open(&scratch, error) && print_into(scratch, name, error);
}

static bool copy_output(int to, const char *path, hats_error *error) {
    uint8_t block[64 * 1024];
    uint64_t offset = 0;
    for (size_t got = sizeof block; got == sizeof block; offset += got) {
        if (!hats_fd_read_at(STDOUT_FILENO, "its scratch copy", offset, block, sizeof block, &got,
                             error) ||
            !hats_fd_write(to, path, block, got, error)) {
            return false;
        }
    }
    return true;
}

static bool name_output(const hats_redirect *redirect, hats_error *error) {
    hats_new_file file = {0};
    const bool ok =
        ((fflush(stdout) == 0 && !ferror(stdout)) ||
         hats_fail(error, "%s: cannot write its scratch copy; set TMPDIR to a directory with room",
                   redirect->path)) &&
        (hats_has_complained() ||
         (hats_new_file_open(&file, redirect->path, redirect->mode, error) &&
          copy_output(file.fd, redirect->path, error) &&
          hats_new_file_commit(&file, HATS_REPLACE_EXISTING, error)));
    hats_new_file_close(&file);
    clearerr(stdout);
    return ok;
}

int32_t hats_redirect_end(hats_redirect *redirect, int32_t exit_code) {
    hats_error error;
    const int32_t own_code =
        redirect->path == NULL || name_output(redirect, &error) ? exit_code : hats_complain(&error);
    free(redirect->path);
    return exit_code == HATS_EXIT_FAULT ? exit_code : own_code;
}
