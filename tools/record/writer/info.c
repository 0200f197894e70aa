#include "info.h"

#include "base/hex.h"
#include "canon/time.h"
#include "clock.h"
#include "heads.h"
#include "home.h"
#include "note/key.h"
#include "status.h"
#include "json/access.h"
#include "json/build.h"

enum {
    SILENCE_MS = 120 * 1000
};

typedef struct {
    hats_trail_identity identity;
    hats_buffer log_key;
    bool is_running;
    hats_status recorder;
    hats_status anchors;
    hats_segment_span segments;
    int64_t last_closed; /* 0 if unknown */
    uint64_t entries;
} findings;

static bool spell_log_key(findings *found, hats_error *error) {
    hats_note_key key;
    if (!hats_note_key_make(hats_bytes_of(found->identity.names.origin), HATS_NOTE_LOG_KEY,
                            found->identity.log_key, &key, error)) {
        return false;
    }
    hats_note_key_append(&found->log_key, &key);
    return !found->log_key.failed || hats_out_of_memory(error);
}

static void load_status(hats_status *status, const char *directory, hats_status_owner owner) {
    hats_error error;
    if (!hats_status_load(status, directory, owner, &error)) {
        (void)hats_status_set_alarm(status, "status", error.message);
    }
}

static void judge_recorder(findings *found, bool expects_recorder) {
    hats_status *status = &found->recorder;
    if (found->is_running && status->updated > 0 &&
        hats_clock_look().wall - status->updated > SILENCE_MS) {
        (void)hats_status_set_alarm(status, "silent",
                                    "the recorder has not reported for two minutes; see whether it "
                                    "is stopped, or its disk is full or hangs");
    }
    if (!found->is_running && expects_recorder) {
        (void)hats_status_set_alarm(status, "stopped", "no recorder is running; start it");
    }
}

static bool measure(findings *found, const char *directory, hats_error *error) {
    hats_trail_heads *heads = hats_heads_open(directory, error);
    hats_range tree;
    const bool ok = heads != NULL && hats_heads_latest(heads, &tree, error) &&
                    hats_find_segments(directory, &found->segments, error);
    hats_heads_close(heads);
    if (!ok) {
        return false;
    }
    found->entries = tree.end;
    hats_stored_head last;
    hats_error cause;
    if (found->segments.count == 0) {
        return true;
    }
    if (hats_read_head(directory, found->segments.end - 1, &last, &cause)) {
        found->last_closed = last.head.statement.closed;
    } else {
        (void)hats_status_set_alarm(&found->recorder, "segment", cause.message);
    }
    return true;
}

static json_t *with_alarms(json_t *list, const hats_status *status) {
    const char *name = NULL;
    json_t *alarm = NULL;
    json_object_foreach(status->alarms, name, alarm) {
        list = hats_with_item(list,
                              json_pack("{ss ss ss}", "name", name, "message",
                                        hats_member_text(alarm, "message"), "since",
                                        hats_time_format(hats_member_number(alarm, "since")).text));
    }
    return list;
}

static json_t *describe(const findings *found) {
    const hats_trail_names *names = &found->identity.names;
    json_t *info =
        json_pack("{ss ss ss ss ss ss sb}", "name", names->name, "trail_id",
                  hats_uuid_format(names->id).text, "tenant", names->tenant, "origin",
                  names->origin, "key_id", hats_hex32(found->identity.key.id).text, "log_key",
                  hats_buffer_text(&found->log_key), "running", (int)found->is_running);
    info = hats_with_member(info, "pid",
                            found->is_running ? json_integer(found->recorder.pid) : json_null());
    info = hats_with_member(info, "behind_bytes",
                            json_integer((json_int_t)(found->recorder.behind & INT64_MAX)));
    info = hats_with_member(info, "entries", json_integer((json_int_t)found->entries));
    info = hats_with_member(info, "segments", json_integer((json_int_t)found->segments.count));
    info = hats_with_member(info, "last_closed",
                            found->last_closed > 0
                                ? json_string(hats_time_format(found->last_closed).text)
                                : json_null());
    return hats_with_member(
        info, "alarms", with_alarms(with_alarms(json_array(), &found->recorder), &found->anchors));
}

json_t *hats_trail_info(const char *directory, bool expects_recorder, hats_error *error) {
    findings found = {0};
    json_t *info = NULL;
    if (!hats_home_read_identity(directory, &found.identity, error) ||
        !spell_log_key(&found, error) ||
        !hats_home_is_locked(directory, &found.is_running, error)) {
        goto done;
    }
    load_status(&found.recorder, directory, HATS_STATUS_OF_RECORDER);
    load_status(&found.anchors, directory, HATS_STATUS_OF_ANCHORS);
    judge_recorder(&found, expects_recorder);
    if (measure(&found, directory, error) && (info = describe(&found)) == NULL) {
        (void)hats_out_of_memory(error);
    }
done:
    hats_buffer_free(&found.log_key);
    hats_status_free(&found.recorder);
    hats_status_free(&found.anchors);
    return info;
}
