/* A node for each entry, with the entry's own action and time.
 *
 * The format gives a first entry without a time the bundle's created_at, and lets no later time go
 * back from that. So that later entries keep theirs, such a bundle is dated by the first entry that
 * has a time, and the entries before that one wait for it. */
#include "state.h"

#include "canon/time.h"

#include <inttypes.h>
#include <time.h>

enum {
    DAY_MS = 24 * 60 * 60 * 1000
};

/* By the clock, which a time of sealing that was given may lie far behind. */
static bool has_come(int64_t milliseconds) {
    return milliseconds / 1000 <= (int64_t)time(NULL);
}

/* Every later node would take that time, and the bundle would fail until then. A time of sealing
 * that was given may be only the start of its day. */
static bool check_is_not_future(const hats_producer *producer, const hats_log_entry *entry,
                                int64_t time, hats_error *error) {
    const int64_t now = hats_producer_now(producer);
    const bool is_given = hats_producer_has(producer, HATS_PRODUCER_FIXED_TIME);
    if (time <= now + (is_given ? DAY_MS : HATS_FUTURE_ALLOWANCE_MS) || has_come(time)) {
        return true;
    }
    return hats_fail(
        error,
        "%s: line %" PRIu64 " is dated %s, which is in the future (the time of sealing "
        "is %s), so nothing was signed; check the clock and the time zone, or start a "
        "bundle without --per-line",
        producer->log_name, entry->line, hats_time_format(time).text, hats_time_format(now).text);
}

static bool describe(const hats_producer *producer, const hats_log_entry *entry, bool is_first,
                     hats_log_description *description, hats_error *error) {
    if (!hats_log_derive(producer->deriver, hats_log_entry_bytes(entry), is_first,
                         producer->chain.last_time, description, error)) {
        return false;
    }
    return description->time_fallback != HATS_LOG_AS_WRITTEN ||
           check_is_not_future(producer, entry, description->time, error);
}

static bool add_node(hats_producer *producer, const char *action, const uint8_t *digest,
                     int64_t time, hats_error *error) {
    hats_producer_note_size(producer, producer->chain.node_count, false);
    return hats_chain_writer_add_entry(&producer->chain, action, digest, time, error);
}

bool hats_producer_settle_date(hats_producer *producer, hats_error *error) {
    producer->awaits_date = false;
    hats_bytes rest = hats_buffer_bytes(&producer->undated);
    hats_bytes digest, action;
    while (hats_take(&rest, HATS_HASH_SIZE, &digest) &&
           hats_take(&rest, strlen((const char *)rest.data) + 1, &action)) {
        if (!add_node(producer, (const char *)action.data, digest.data, producer->chain.last_time,
                      error)) {
            return false;
        }
    }
    hats_buffer_free(&producer->undated);
    return true;
}

/* `entry` is the first that has a time. */
static bool date_bundle(hats_producer *producer, const hats_log_entry *entry, int64_t time,
                        hats_error *error) {
    if (entry->number > 0 && time < producer->header.created_at) {
        producer->header.created_at = time;
        producer->dated_by_line = entry->line;
        if (!hats_chain_writer_begin_again(&producer->chain, &producer->header, error)) {
            return false;
        }
    }
    return hats_producer_settle_date(producer, error);
}

bool hats_producer_foresee(hats_producer *producer, const hats_log_entry *entry,
                           hats_error *error) {
    hats_log_description description;
    if (!describe(producer, entry, true, &description, error)) {
        return false;
    }
    if (producer->awaits_date && description.time_fallback == HATS_LOG_AS_WRITTEN) {
        return date_bundle(producer, entry, description.time, error);
    }
    return true;
}

static void tally(hats_fallback_tally *reason, uint64_t line) {
    if (reason->count++ == 0) {
        reason->first_line = line;
    }
}

bool hats_producer_take_as_node(hats_producer *producer, const hats_log_entry *entry,
                                const uint8_t *digest, hats_error *error) {
    hats_log_description description;
    if (!describe(producer, entry, producer->chain.node_count == 0, &description, error)) {
        return false;
    }
    tally(&producer->action_fallbacks[description.action_fallback], entry->line);
    tally(&producer->time_fallbacks[description.time_fallback], entry->line);
    if (producer->awaits_date && description.time_fallback != HATS_LOG_AS_WRITTEN) {
        hats_buffer_append(&producer->undated, digest, HATS_HASH_SIZE);
        hats_buffer_append(&producer->undated, description.action, strlen(description.action) + 1);
        hats_producer_note_size(producer, entry->number, false);
        return !producer->undated.failed || hats_out_of_memory(error);
    }
    if (producer->awaits_date && !date_bundle(producer, entry, description.time, error)) {
        return false;
    }
    return add_node(producer, description.action, digest, description.time, error);
}
