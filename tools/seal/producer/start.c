#include "state.h"

#include "base/escape.h"
#include "pair.h"

#include <time.h>

int64_t hats_producer_now(const hats_producer *producer) {
    if (hats_producer_has(producer, HATS_PRODUCER_FIXED_TIME)) {
        return producer->options.time;
    }
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool hats_producer_recover(const hats_producer *producer, hats_error *error) {
    bool has_recovered = false;
    const bool ok = hats_pair_recover(producer->path, producer->seed_path, &has_recovered, error);
    if (has_recovered) {
        hats_producer_note(producer, HATS_PAIR_RECOVERED, producer->path, producer->seed_path);
    }
    return ok;
}

/* Entries added under a rule that we do not know would not verify. */
static bool check_log_attributes(const hats_bundle_header *header, hats_error *error) {
    for (size_t i = 0; i < header->attribute_count; i++) {
        const char *name = header->attributes[i].name;
        const char *value = header->attributes[i].value;
        const bool is_known =
            strcmp(name, HATS_ATTRIBUTE_ACTION) == 0 || strcmp(name, HATS_ATTRIBUTE_TIME) == 0 ||
            strcmp(name, HATS_ATTRIBUTE_ZONE) == 0 ||
            (strcmp(name, HATS_ATTRIBUTE_SALTED) == 0 && strcmp(value, "true") == 0);
        if (!is_known && hats_bytes_start_with(hats_bytes_of(name), "log.")) {
            return hats_fail(error, "this release does not know the attribute %s=%s; upgrade hats",
                             name, hats_excerpt(hats_bytes_of(value)).text);
        }
    }
    return true;
}

bool hats_producer_start(hats_producer *producer, hats_error *error) {
    const hats_bundle_header *header = &producer->header;
    if (!check_log_attributes(header, error)) {
        hats_error_in_file(error, producer->path);
        return false;
    }
    producer->is_salted = hats_bundle_attribute(header, HATS_ATTRIBUTE_SALTED) != NULL;
    const hats_log_fields fields = {hats_bundle_attribute(header, HATS_ATTRIBUTE_ACTION),
                                    hats_bundle_attribute(header, HATS_ATTRIBUTE_TIME),
                                    hats_bundle_attribute(header, HATS_ATTRIBUTE_ZONE)};
    if (fields.action != NULL || fields.time != NULL) {
        producer->deriver = hats_log_deriver_new(&fields, error);
        if (producer->deriver == NULL) {
            return false;
        }
    }
    producer->awaits_date =
        fields.time != NULL && !hats_producer_has(producer, HATS_PRODUCER_APPEND);
    if (!hats_output_open(&producer->output, producer->path, 0666, error)) {
        return false;
    }
    producer->chain = (hats_chain_writer){.fd = producer->output.fd,
                                          .name = producer->path,
                                          .key = producer->options.key,
                                          .jobs = producer->options.jobs};
    return hats_chain_writer_begin(&producer->chain, header, error);
}
