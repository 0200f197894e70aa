#include "status.h"

#include "base/file.h"
#include "clock.h"
#include "home.h"
#include "records.h"
#include "json/access.h"
#include "json/tree.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FILE_SIZE = 32 * 1024,
    MAX_TEXT = 1024, /* of a name or a message, before it is escaped */
    ATTEMPTS = 20,
    PAUSE_NS = 10 * 1000 * 1000,
};

static hats_home_path path_of(const char *directory, hats_status_owner owner) {
    return hats_home_file(directory, owner == HATS_STATUS_OF_RECORDER ? HATS_HOME_RECORDER_STATUS
                                                                      : HATS_HOME_ANCHOR_STATUS);
}

static void spell(hats_buffer *out, const hats_status *status) {
    const size_t begun = hats_record_begin(out);
    hats_buffer_append_le(out, (uint64_t)getpid(), 4);
    hats_buffer_append_le(out, status->behind, 8);
    const char *name = NULL;
    json_t *alarm = NULL;
    json_object_foreach(status->alarms, name, alarm) {
        const size_t before = out->size;
        hats_field_append(out, hats_bytes_of(name));
        hats_field_append(out, hats_bytes_of(hats_member_text(alarm, "message")));
        hats_buffer_append_le(out, (uint64_t)hats_member_number(alarm, "since"), 8);
        if (out->size > FILE_SIZE) {
            hats_buffer_truncate(out, before);
            break;
        }
    }
    hats_record_end(out, begun, 0);
}

bool hats_status_create(const char *directory, hats_status_owner owner, hats_error *error) {
    hats_buffer file = {0};
    spell(&file, &(hats_status){0});
    hats_buffer_printf(&file, "%*s", (int)(FILE_SIZE - file.size), "");
    const bool ok = file.failed
                        ? hats_out_of_memory(error)
                        : hats_file_write(path_of(directory, owner).text, hats_buffer_bytes(&file),
                                          0600, HATS_KEEP_EXISTING, error);
    hats_buffer_free(&file);
    return ok;
}

static json_t *text_of(hats_bytes bytes, size_t most) {
    return hats_json_tree_printf("%.*s", (int)(bytes.size < most ? bytes.size : most),
                                 (const char *)bytes.data);
}

static bool put_alarm(hats_status *status, const json_t *name, json_t *message, int64_t since) {
    status->alarms = status->alarms != NULL ? status->alarms : json_object();
    return json_object_set_new(
               status->alarms, json_string_value(name),
               json_pack("{so sI}", "message", message, "since", (json_int_t)since)) == 0;
}

bool hats_status_parse(hats_status *status, hats_bytes file) {
    uint64_t offset = 0, pid = 0;
    hats_bytes body;
    hats_status_free(status);
    bool ok = hats_record_take(&file, &offset, &body) && hats_take_le(&body, 4, &pid) &&
              hats_take_le(&body, 8, &status->behind);
    status->pid = (int64_t)pid;
    while (ok && body.size > 0) {
        hats_bytes name, message;
        uint64_t since = 0;
        if (!hats_field_take(&body, &name) || !hats_field_take(&body, &message) ||
            !hats_take_le(&body, 8, &since)) {
            return false;
        }
        json_t *key = text_of(name, FILE_SIZE);
        ok = put_alarm(status, key, text_of(message, FILE_SIZE), (int64_t)(since & INT64_MAX));
        json_decref(key);
    }
    return ok;
}

/* A read that meets a write is torn, and is tried again. */
static bool read_status(hats_status *status, int fd, const char *path, hats_error *error) {
    uint8_t file[FILE_SIZE];
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        size_t got = 0;
        struct stat about;
        if (!hats_fd_read_at(fd, path, 0, file, sizeof file, &got, error)) {
            return false;
        }
        if (hats_status_parse(status, (hats_bytes){file, got}) && fstat(fd, &about) == 0) {
            status->updated = (int64_t)about.st_mtime * 1000;
            return true;
        }
        (void)nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    return hats_fail(error, "%s: it is damaged, until the recorder writes it again", path);
}

bool hats_status_load(hats_status *status, const char *directory, hats_status_owner owner,
                      hats_error *error) {
    const hats_home_path path = path_of(directory, owner);
    int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    const bool ok =
        fd >= 0 ? read_status(status, fd, path.text, error) : hats_cannot(error, path.text, "open");
    hats_close_fd(&fd);
    return ok;
}

bool hats_status_set_alarm(hats_status *status, const char *name, const char *message) {
    if (message == NULL && json_object_size(status->alarms) == 0) {
        return false;
    }
    json_t *key = text_of(hats_bytes_of(name), MAX_TEXT);
    const json_t *standing = json_object_get(status->alarms, json_string_value(key));
    const bool is_news = (standing != NULL) != (message != NULL);
    if (message != NULL) {
        const int64_t since =
            standing != NULL ? hats_member_number(standing, "since") : hats_clock_look().wall;
        (void)put_alarm(status, key, text_of(hats_bytes_of(message), MAX_TEXT), since);
    } else {
        (void)json_object_del(status->alarms, json_string_value(key));
    }
    json_decref(key);
    return is_news;
}

bool hats_status_save(const hats_status *status, const char *directory, hats_status_owner owner,
                      hats_error *error) {
    const hats_home_path path = path_of(directory, owner);
    hats_buffer record = {0};
    spell(&record, status);
    int fd = open(path.text, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    const bool ok = record.failed ? hats_out_of_memory(error)
                                  : (fd >= 0 && hats_write_at(fd, 0, hats_buffer_bytes(&record))) ||
                                        hats_cannot(error, path.text, "write");
    hats_close_fd(&fd);
    hats_buffer_free(&record);
    return ok;
}

void hats_status_free(hats_status *status) {
    json_decref(status->alarms);
    *status = (hats_status){0};
}
