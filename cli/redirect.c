/* The output waits in an unlinked file, so that a run which is killed leaves nothing behind. */
#include "redirect.h"

#include "output.h"
#include "output_file.h"
#include "parse.h"

#include "base/file.h"
#include "base/same_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file's name, or NULL if the output is to stay where it is. */
static const char *destination(const hats_arguments *arguments, const hats_redirection **writer) {
    for (size_t i = 0; i < arguments->flag_count; i++) {
        const hats_flag *flag =
            hats_flag_named(arguments->command->flags, arguments->flags[i].name);
        if (flag != NULL && flag->redirects != NULL) {
            *writer = flag->redirects;
            return strcmp(arguments->flags[i].value, "-") != 0 ? arguments->flags[i].value : NULL;
        }
    }
    return NULL;
}

void hats_redirect_imply_format(hats_arguments *arguments) {
    const hats_redirection *writer = NULL;
    const char *path = destination(arguments, &writer);
    const char *suffix = path != NULL ? strrchr(path, '.') : NULL;
    const char *format = suffix != NULL ? writer->format_of_suffix(suffix) : NULL;
    if (format != NULL && !hats_flag_given(arguments, "format")) {
        arguments->flags[arguments->flag_count++] = (hats_argument){"format", format};
    }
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

bool hats_redirect_begin(const hats_arguments *arguments, hats_redirect *redirect,
                         hats_error *error) {
    const hats_redirection *writer = NULL;
    const char *name = destination(arguments, &writer);
    struct stat existing;
    *redirect = (hats_redirect){0};
    const bool exists = name != NULL && stat(name, &existing) == 0;
    if (name == NULL || (exists && hats_fd_is_file(STDOUT_FILENO, &existing))) {
        return true;
    }
    if (exists && !S_ISREG(existing.st_mode)) {
        return print_into(open(name, O_WRONLY | O_CLOEXEC), name, error);
    }
    if (exists && (!hats_check_is_no_input(arguments, name, error) ||
                   !writer->check_replaceable(arguments, name, error))) {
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
