/* A reader's look into its input, outside the run digest. */
#include "services.h"

#include "host/os/confine.h"
#include "value.h"

#include "base/file.h"

#include <fcntl.h>
#include <unistd.h>

static hats_rc serve_list(hats_stage *stage, hats_value *names) {
    hats_instance *instance = hats_instance_of(stage);
    hats_error error;
    int fd = -1;
    *names = hats_make_list(NULL, 0);
    if (!hats_instance_may(instance, "list", HATS_ROLE_READER, HATS_ANY_PHASE)) {
        return instance->failure;
    }
    if (!hats_open_inside(instance->run->input->name, "", true, &fd, &error) ||
        (fd >= 0 && !hats_list_names(fd, &hats_outcome_of(instance)->arena, names, &error))) {
        return hats_instance_fail(instance, &error);
    }
    return fd >= 0 ? HATS_OK : HATS_UNAVAILABLE;
}

/* A plain file right in the directory has no path to resolve, which would cost more than reading
 * it. That counts when a reader looks at thousands of files to open a few. */
static bool open_file(const hats_input *input, const char *inside, int *fd, hats_error *error) {
    *fd = strchr(inside, '/') == NULL
              ? openat(input->fd, inside, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
              : -1;
    return *fd >= 0 || hats_open_inside(input->name, inside, false, fd, error);
}

static hats_rc serve_peek(hats_stage *stage, const char *inside, void *out, size_t size,
                          size_t *got) {
    hats_instance *instance = hats_instance_of(stage);
    hats_error error;
    int fd = -1;
    *got = 0;
    if (!hats_instance_may(instance, "peek", HATS_ROLE_READER, HATS_ANY_PHASE)) {
        return instance->failure;
    }
    if (inside == NULL) {
        return hats_instance_fault(instance, "it peeked at a file without naming it");
    }
    if (!open_file(instance->run->input, inside, &fd, &error)) {
        return hats_instance_fail(instance, &error);
    }
    if (fd < 0) {
        return HATS_UNAVAILABLE;
    }
    const bool ok = hats_fd_read_at(fd, inside, 0, out, size, got, &error);
    close(fd);
    *got = ok ? *got : 0;
    return ok ? HATS_OK : HATS_UNAVAILABLE;
}

const hats_directory_extension hats_directory_table = {sizeof hats_directory_table, serve_list,
                                                       serve_peek};
