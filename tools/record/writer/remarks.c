/* What a writer says for itself: events in the trail, and alarms for the operator. */
#include "internal.h"

#include "canon/time.h"
#include "json/dump.h"

#include <stdio.h>

enum {
    STATUS_DELAY_MS = 200,
    STATUS_PERIOD_MS = 5000,
    TOLERATED_LAG_MS = 60 * 1000,
    MAX_WATCHING = HATS_ENTRY_MAX_SIZE - 1024, /* leaves room for `replaces` */
};

void hats_writer_spell_watching(const hats_trail_writer *writer, hats_buffer *out) {
    const hats_writer_options *options = &writer->options;
    hats_bytes event =
        options->watching != NULL ? options->watching(options->context) : (hats_bytes){0};
    if (event.size == 0 || event.size > MAX_WATCHING) {
        event = hats_bytes_of("{\"event\":\"watching\"}");
    }
    hats_buffer_append(out, event.data, event.size);
    const char *end = strrchr(hats_buffer_text(out), '}');
    if (writer->draft.sealed.number == 0 && writer->identity.replaces[0] != '\0' && end != NULL) {
        json_t *origin = json_string(writer->identity.replaces);
        hats_buffer_truncate(out, (size_t)(end - hats_buffer_text(out)));
        hats_buffer_append_text(out, ",\"replaces\":");
        hats_json_append(out, origin, JSON_ENCODE_ANY);
        hats_buffer_append_byte(out, '}');
        json_decref(origin);
    }
}

void hats_writer_spell_clock(const hats_trail_writer *writer, const char *news, hats_buffer *out) {
    hats_buffer_printf(out, "{\"event\":\"clock\",\"state\":\"%s\",\"reading\":\"%s\"}", news,
                       hats_time_format(writer->clock.last.wall).text);
}

void hats_writer_judge_clock(hats_trail_writer *writer) {
    const hats_trail_clock *clock = &writer->clock;
    const char *message = NULL;
    if (clock->mode == HATS_CLOCK_FAR_AHEAD) {
        message = "the clock jumped forward by more than a day, and the trail does not follow it. "
                  "Set the clock right, or restart the recorder if the clock is right now";
    } else if (clock->time - clock->last.wall > TOLERATED_LAG_MS) {
        message = "the clock is more than a minute behind the trail, whose time stands still until "
                  "it catches up. Set the clock right, or start a new trail if this one is dated "
                  "far in the future";
    }
    hats_writer_alarm(writer, "clock", message);
}

static void save_status_within(hats_trail_writer *writer, int64_t delay) {
    const int64_t due = writer->clock.uptime + delay;
    writer->status_due = due < writer->status_due ? due : writer->status_due;
}

void hats_writer_alarm(hats_trail_writer *writer, const char *name, const char *message) {
    if (!hats_status_set_alarm(&writer->status, name, message)) {
        return;
    }
    save_status_within(writer, 0);
    if (writer->options.note != NULL) {
        char text[2 * HATS_ERROR_SIZE];
        (void)snprintf(text, sizeof text, "alarm %s: %s", name,
                       message != NULL ? message : "cleared");
        writer->options.note(writer->options.context, text);
    }
}

void hats_writer_set_behind(hats_trail_writer *writer, uint64_t bytes_unread) {
    if (bytes_unread != writer->status.behind) {
        writer->status.behind = bytes_unread;
        save_status_within(writer, STATUS_DELAY_MS);
    }
}

/* If it cannot be saved, `hats trail info` notices that it is old. */
void hats_writer_save_status(hats_trail_writer *writer) {
    hats_error ignored;
    if (writer->store.directory == NULL || hats_store_check_in_place(&writer->store, &ignored)) {
        (void)hats_status_save(&writer->status, writer->directory, HATS_STATUS_OF_RECORDER,
                               &ignored);
    }
    writer->status_due = writer->clock.uptime + STATUS_PERIOD_MS;
}
