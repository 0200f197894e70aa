/* What the user should know, although it stops nothing. */
#include "state.h"

#include "canon/time.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    NODE_BYTES = 42700,
    HUGE_BUNDLE = 100 * 1000 * 1000,
    CLOSELY_READ = 64 * 1024, /* bytes at the start; later ones are searched for NUL alone */
};

void hats_producer_note(const hats_producer *producer, const char *format, ...) {
    if (producer->options.note != NULL) {
        char text[2 * HATS_ERROR_SIZE];
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        producer->options.note(producer->options.context, text);
    }
}

void hats_producer_note_waiting(void *producer) {
    const hats_producer *waiter = producer;
    hats_producer_note(waiter, "%s: waiting for another writer to finish", waiter->path);
}

void hats_producer_note_size(hats_producer *producer, uint64_t nodes, bool is_final_count) {
    if (!producer->has_warned_of_size && nodes > HUGE_BUNDLE / NODE_BYTES) {
        producer->has_warned_of_size = true;
        hats_producer_note(producer,
                           "warning: the bundle will be huge: %s %" PRIu64 " MB, for %" PRIu64
                           " lines of 42 KB each; sealed without --per-line, a line takes under 70 "
                           "bytes",
                           is_final_count ? "about" : "already", nodes * NODE_BYTES / 1000000,
                           nodes);
    }
}

/* Logs do hold bells, tabs, colours, shifts and separators, and need not be UTF-8. */
static bool has_binary_control(hats_bytes text) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] < 0x07 || (text.data[i] >= 0x10 && text.data[i] < 0x1b)) {
            return true;
        }
    }
    return false;
}

void hats_producer_note_binary(hats_producer *producer, uint64_t line, hats_bytes text) {
    if (producer->has_warned_of_binary || text.size == 0) {
        return;
    }
    producer->has_warned_of_binary = producer->bytes_taken < CLOSELY_READ
                                         ? has_binary_control(text)
                                         : memchr(text.data, 0, text.size) != NULL;
    producer->bytes_taken += text.size;
    if (producer->has_warned_of_binary) {
        hats_producer_note(producer,
                           "warning: %s: line %" PRIu64 " is not text. Line ends and empty lines "
                           "are not covered, so some changes to a binary file would go unseen; to "
                           "cover every byte, seal its base64 or its checksum",
                           producer->log_name, line);
    }
}

static void note_fallbacks(const hats_producer *producer, const hats_fallback_tally *tallies,
                           const char *what, const char *attribute, const char *instead) {
    static const char *const reasons[HATS_LOG_FALLBACK_COUNT] = {
        [HATS_LOG_NOT_JSON] = "not JSON, or over 1 MiB",
        [HATS_LOG_MISSING] = "no such field",
        [HATS_LOG_UNUSABLE] = "a value that cannot be used",
        [HATS_LOG_NO_ZONE] = "no time zone, which `hats seal --assume-zone` supplies",
        [HATS_LOG_BACKWARDS] = "earlier than the node before",
    };
    const char *pointer = hats_bundle_attribute(&producer->header, attribute);
    for (size_t why = HATS_LOG_NOT_JSON; pointer != NULL && why < HATS_LOG_FALLBACK_COUNT; why++) {
        if (tallies[why].count > 0) {
            hats_producer_note(producer,
                               "%" PRIu64 " line%s fell back to %s for the %s at %s: %s (first at "
                               "line %" PRIu64 ")",
                               tallies[why].count, tallies[why].count == 1 ? "" : "s", instead,
                               what, pointer, reasons[why], tallies[why].first_line);
        }
    }
}

void hats_producer_note_outcome(const hats_producer *producer) {
    note_fallbacks(producer, producer->action_fallbacks, "action", HATS_ATTRIBUTE_ACTION,
                   HATS_LOG_UNKNOWN_ACTION);
    note_fallbacks(producer, producer->time_fallbacks, "time", HATS_ATTRIBUTE_TIME,
                   "the previous time");
    if (producer->dated_by_line != 0) {
        hats_producer_note(
            producer,
            "the log starts without a time, so the bundle's created_at and the lines "
            "before line %" PRIu64 " take that line's, %s",
            producer->dated_by_line, hats_time_format(producer->header.created_at).text);
    }
    if (producer->dropped_members > 0) {
        hats_producer_note(producer,
                           "warning: members that no signature covered were left out of the new "
                           "bundle (%" PRIu64 " of them)",
                           producer->dropped_members);
    }
    if (producer->chain.last_time > hats_producer_now(producer) + HATS_FUTURE_ALLOWANCE_MS) {
        hats_producer_note(producer,
                           "warning: the last node's time, %s, is in the future, and the bundle "
                           "will fail verification until then; check the clock and the time zone",
                           hats_time_format(producer->chain.last_time).text);
    }
}
