/* The files that stages get from the host, each hashed for the run digest. */
#include "services.h"

#include "confine.h"
#include "digest.h"
#include "value.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct hats_stream {
    hats_instance *owner;
    hats_file_info *file; /* NULL for the input itself */
    int fd;
    uint64_t offset;
    bool has_ended;
    hats_sha256_state hash;
    hats_stream *next;
};

typedef struct hats_whole_file {
    const char *path;
    hats_value contents;
    uint8_t sha256[HATS_HASH_SIZE];
    struct hats_whole_file *next;
} whole_file;

/* The name of the path parameter whose value, or an item of it, is `path`; or NULL. */
static const char *parameter_of(const hats_parameter *declared, const hats_value *given,
                                const hats_value *path) {
    for (; declared != NULL && declared->name != NULL; declared++) {
        const hats_value *value = hats_get(given, declared->name);
        bool is_it = value == path;
        for (size_t i = 0; value->type == HATS_LIST && i < value->size; i++) {
            is_it = is_it || &value->as.items[i] == path;
        }
        if (is_it && (declared->flags & HATS_PARAMETER_PATH) != 0) {
            return declared->name;
        }
    }
    return NULL;
}

/* Fills in where a path leads, in `arena`. A stage can open only what its user named. */
static hats_rc resolve(hats_instance *instance, const hats_value *path, const char *inside,
                       hats_arena *arena, hats_file_info *file) {
    const hats_running *run = instance->run;
    const hats_slot *slot = hats_slot_of(instance);
    const hats_plugin *plugin = slot->module.plugin;
    const char *option = parameter_of(plugin->options, &run->options[instance->slot], path);
    const char *setting = parameter_of(plugin->settings, &slot->settings, path);
    if (path == NULL ? instance->slot != 0 : option == NULL && setting == NULL) {
        return hats_instance_fault(
            instance, "it asked for a file that no path option or setting of its own names");
    }
    if (path != NULL && path->type != HATS_TEXT) {
        return hats_refuse_setting(&instance->stage, path, "this must be the path of a file");
    }
    hats_buffer full = {0};
    if (setting != NULL && path != NULL && path->as.text[0] != '/') {
        hats_path_append_directory(&full, run->pipeline->path);
    }
    hats_buffer_append_text(&full, path != NULL ? path->as.text : run->input->name);
    *file = (hats_file_info){.size = sizeof *file,
                             .stage = plugin->id,
                             .parameter = option != NULL    ? option
                                          : setting != NULL ? setting
                                                            : "",
                             .path = full.failed ? NULL
                                                 : hats_arena_text(arena, hats_buffer_text(&full)),
                             .inside = hats_arena_text(arena, inside != NULL ? inside : "")};
    hats_buffer_free(&full);
    return file->path != NULL && file->inside != NULL
               ? HATS_OK
               : hats_instance_fault(instance, "out of memory");
}

/* NULL, after failing the run, if memory runs out. */
static hats_file_info *note_file(hats_instance *instance, const hats_file_info *file) {
    hats_outcome *outcome = hats_outcome_of(instance);
    void *kept = hats_arena_copy(&outcome->arena, file, sizeof *file);
    if (kept != NULL) {
        hats_buffer_append(&outcome->files, &kept, sizeof kept);
    }
    if (kept == NULL || outcome->files.failed) {
        hats_instance_fault(instance, "out of memory");
        return NULL;
    }
    return kept;
}

/* A parallel stage's other instances repeat the first one's open(), and may only read whole files.
 */
static bool may_stream(hats_instance *instance, const char *function) {
    return hats_instance_may(instance, function, HATS_ANY_ROLE,
                             hats_is_parallel(hats_slot_of(instance)) ? 0 : HATS_ANY_PHASE);
}

static hats_rc open_file(hats_instance *instance, const hats_file_info *file, bool is_inside,
                         int *fd) {
    hats_error error;
    if (is_inside) {
        if (!hats_open_inside(file->path, file->inside, false, fd, &error)) {
            return hats_instance_fail(instance, &error);
        }
        return *fd >= 0 ? HATS_OK : HATS_UNAVAILABLE;
    }
    *fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (*fd < 0) {
        (void)hats_fail(&error, "%s: cannot open: %s", file->path, strerror(errno));
        return hats_instance_fail(instance, &error);
    }
    return HATS_OK;
}

hats_rc hats_serve_open_stream(hats_stage *stage, const hats_value *path, const char *inside,
                               hats_stream **stream) {
    hats_instance *instance = hats_instance_of(stage);
    hats_running *run = instance->run;
    hats_stream opened = {.owner = instance, .fd = -1};
    hats_file_info file = {0};
    *stream = NULL;
    if (!may_stream(instance, "open_stream")) {
        return instance->failure;
    }
    HATS_TRY(resolve(instance, path, inside, &hats_outcome_of(instance)->arena, &file));
    if (path != NULL || inside != NULL) {
        HATS_TRY(open_file(instance, &file, inside != NULL, &opened.fd));
        opened.file = note_file(instance, &file);
    }
    *stream = instance->failure == HATS_OK ? malloc(sizeof **stream) : NULL;
    if (*stream == NULL) {
        if (opened.fd >= 0) {
            close(opened.fd);
        }
        return hats_instance_fault(instance, "out of memory");
    }
    hats_sha256_init(&opened.hash);
    pthread_mutex_lock(&run->lock);
    opened.next = run->streams;
    **stream = opened;
    run->streams = *stream;
    pthread_mutex_unlock(&run->lock);
    return HATS_OK;
}

static hats_rc read_and_hash(hats_stream *stream, void *out, size_t size, size_t *got) {
    const hats_running *run = stream->owner->run;
    const hats_input *input = run->input;
    hats_error error;
    *got = 0;
    if (!stream->has_ended &&
        !(stream->file != NULL
              ? hats_fd_read(stream->fd, stream->file->path, out, size, got, &error)
              : hats_fd_read_at(input->fd, input->name, stream->offset, out, size, got, &error))) {
        return hats_instance_fail(stream->owner, &error);
    }
    hats_sha256_update(&stream->hash, out, *got);
    stream->offset += *got;
    stream->has_ended = stream->has_ended || *got < size;
    if (stream->file == NULL && run->request.progress != NULL) {
        run->request.progress(run->request.progress_context, stream->offset, input->size);
    }
    return HATS_OK;
}

/* Finds a stream of this instance, and takes it off the list if asked. */
static bool owns_stream(hats_instance *instance, const hats_stream *stream, bool takes_it_off) {
    hats_running *run = instance->run;
    pthread_mutex_lock(&run->lock);
    hats_stream **link = &run->streams;
    while (*link != NULL && *link != stream) {
        link = &(*link)->next;
    }
    const bool is_owned = *link != NULL && (*link)->owner == instance;
    if (is_owned && takes_it_off) {
        *link = (*link)->next;
    }
    pthread_mutex_unlock(&run->lock);
    if (!is_owned) {
        hats_instance_fault(instance, "it used a stream that it does not have open");
    }
    return is_owned;
}

hats_rc hats_serve_read_stream(hats_stage *stage, hats_stream *stream, void *out, size_t size,
                               size_t *got) {
    hats_instance *instance = hats_instance_of(stage);
    *got = 0;
    return owns_stream(instance, stream, false) ? read_and_hash(stream, out, size, got)
                                                : instance->failure;
}

static void complete_hash(hats_stream *stream) {
    hats_result *result = stream->owner->run->result;
    uint8_t block[32 * 1024], sha256[HATS_HASH_SIZE];
    for (size_t got = 0; !stream->has_ended;) {
        if (read_and_hash(stream, block, sizeof block, &got) != HATS_OK) {
            return;
        }
    }
    hats_sha256_final(&stream->hash, sha256);
    if (stream->file != NULL) {
        memcpy(stream->file->sha256, sha256, sizeof sha256);
    } else if (!result->has_input_sha256) {
        memcpy(result->input_sha256, sha256, sizeof sha256);
        result->has_input_sha256 = true;
    } else if (memcmp(result->input_sha256, sha256, sizeof sha256) != 0) {
        (void)hats_host_table.refuse(
            &stream->owner->stage, NULL, 0, 0,
            "the file changed while it was being read; try again on a copy");
    }
}

static hats_rc end_stream(hats_stream *stream) {
    hats_instance *owner = stream->owner;
    if (!hats_has_failed(owner->run)) {
        complete_hash(stream);
    }
    if (stream->fd >= 0) {
        close(stream->fd);
    }
    free(stream);
    return owner->failure;
}

hats_rc hats_serve_close_stream(hats_stage *stage, hats_stream *stream) {
    hats_instance *instance = hats_instance_of(stage);
    return owns_stream(instance, stream, true) ? end_stream(stream) : instance->failure;
}

void hats_finish_files(hats_running *run) {
    hats_instance *reader = hats_instance_at(run, 0, 0);
    while (run->streams != NULL) {
        hats_stream *stream = run->streams;
        run->streams = stream->next;
        end_stream(stream);
    }
    if (hats_has_failed(run) || run->result->has_input_sha256) {
        return;
    }
    hats_error error;
    hats_stream unread = {.owner = reader, .fd = -1};
    if (!run->input->info.is_directory) {
        hats_sha256_init(&unread.hash);
        complete_hash(&unread);
    } else if (!hats_digest_directory(run->result, &error)) {
        hats_instance_fail(reader, &error);
    }
}

/* With the run's lock held. Reading a file once keeps two stages from seeing two versions of it,
 * and lets it be a pipe. */
static const whole_file *read_once(hats_running *run, const char *path, size_t limit,
                                   hats_error *error) {
    whole_file *file = run->whole_files;
    while (file != NULL && strcmp(file->path, path) != 0) {
        file = file->next;
    }
    if (file != NULL) {
        return file;
    }
    hats_arena *arena = &run->result->arena;
    hats_buffer contents = {0};
    if (hats_file_read(path, limit, &contents, error)) {
        const void *kept = hats_arena_copy(arena, contents.data, contents.size);
        const char *kept_path = hats_arena_text(arena, path);
        file = kept != NULL && kept_path != NULL ? hats_arena_alloc(arena, sizeof *file) : NULL;
        if (file != NULL) {
            *file = (whole_file){
                kept_path, hats_make_bytes(kept, contents.size), {0}, run->whole_files};
            hats_sha256(kept, contents.size, file->sha256);
            run->whole_files = file;
        } else {
            (void)hats_out_of_memory(error);
        }
    }
    hats_buffer_free(&contents);
    return file;
}

static hats_rc fail_too_large(hats_instance *instance, const char *path, size_t limit) {
    hats_error error;
    (void)hats_fail(&error, "%s: larger than the limit of %zu bytes", path, limit);
    return hats_instance_fail(instance, &error);
}

static hats_rc read_whole_input(hats_instance *reader, size_t limit, hats_value *contents) {
    const hats_input *input = reader->run->input;
    if (input->size > limit && !input->info.is_directory) {
        return fail_too_large(reader, input->name, limit);
    }
    hats_stream *stream = NULL;
    HATS_TRY(hats_serve_open_stream(&reader->stage, NULL, NULL, &stream));
    uint8_t *room = hats_arena_alloc(&hats_outcome_of(reader)->arena, (size_t)input->size + 1);
    size_t got = 0;
    if (room == NULL || stream == NULL) {
        return hats_instance_fault(reader, "out of memory");
    }
    HATS_TRY(read_and_hash(stream, room, (size_t)input->size, &got));
    room[got] = 0;
    stream->has_ended = true; /* what the file has gained since it was opened is not the input */
    *contents = hats_make_bytes(room, got);
    return hats_serve_close_stream(&reader->stage, stream);
}

hats_rc hats_serve_read_file(hats_stage *stage, const hats_value *path, size_t limit,
                             hats_value *contents) {
    hats_instance *instance = hats_instance_of(stage);
    hats_running *run = instance->run;
    *contents = hats_make_bytes(NULL, 0);
    if (!hats_instance_may_keep(instance, "read_file")) {
        return instance->failure;
    }
    if (path == NULL) {
        return read_whole_input(instance, limit, contents);
    }
    hats_file_info file = {0};
    HATS_TRY(resolve(
        instance, path, NULL,
        instance->is_twin ? &instance->batch->arena : &hats_outcome_of(instance)->arena, &file));
    hats_error error;
    pthread_mutex_lock(&run->lock);
    const whole_file *whole = read_once(run, file.path, limit, &error);
    pthread_mutex_unlock(&run->lock);
    if (whole == NULL) {
        return hats_instance_fail(instance, &error);
    }
    if (whole->contents.size > limit) {
        return fail_too_large(instance, file.path, limit);
    }
    *contents = file.contents = whole->contents;
    memcpy(file.sha256, whole->sha256, sizeof file.sha256);
    return instance->is_twin || note_file(instance, &file) != NULL ? HATS_OK : instance->failure;
}

hats_rc hats_serve_list_directory(hats_stage *stage, const hats_value *path, const char *inside,
                                  hats_value *names) {
    hats_instance *instance = hats_instance_of(stage);
    hats_arena *arena = &hats_outcome_of(instance)->arena;
    hats_file_info file = {0};
    hats_error error;
    int fd = -1;
    *names = hats_make_list(NULL, 0);
    if (!may_stream(instance, "list_directory")) {
        return instance->failure;
    }
    HATS_TRY(resolve(instance, path, inside, arena, &file));
    if (!hats_open_inside(file.path, file.inside, true, &fd, &error) ||
        (fd >= 0 && !hats_list_names(fd, arena, names, &error))) {
        return hats_instance_fail(instance, &error);
    }
    if (fd < 0) {
        return HATS_UNAVAILABLE;
    }
    hats_sha256_state hash;
    hats_sha256_init(&hash);
    for (size_t i = 0; i < names->size; i++) {
        hats_sha256_update(&hash, names->as.items[i].as.text, names->as.items[i].size + 1);
    }
    hats_sha256_final(&hash, file.sha256);
    return note_file(instance, &file) != NULL ? HATS_OK : instance->failure;
}

hats_rc hats_serve_bind_file(hats_stage *stage, const char *name, const uint8_t sha256[32]) {
    hats_instance *instance = hats_instance_of(stage);
    if (!may_stream(instance, "bind_file") || name == NULL || sha256 == NULL) {
        return hats_instance_fault(instance, "it bound a file without a name or a hash");
    }
    hats_file_info file = {.size = sizeof file,
                           .stage = hats_slot_id(hats_slot_of(instance)),
                           .parameter = "",
                           .path = "",
                           .inside = hats_arena_text(&hats_outcome_of(instance)->arena, name)};
    memcpy(file.sha256, sha256, sizeof file.sha256);
    return file.inside != NULL && note_file(instance, &file) != NULL
               ? HATS_OK
               : hats_instance_fault(instance, "out of memory");
}
