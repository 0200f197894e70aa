#include "salience.h"

#include <stdlib.h>

enum {
    SATURATION = 1000,
    SERIES_TERMS = 20, /* each is under a ninth of the one before */
    FIND_ACCESSED = 6,
    ATTEST_OUTCOME = 2,
    ATTEST_REASON,
    ATTEST_CITED,
    LEARN_SKIPPED = 4,
    LEARN_NEW_WEIGHTS = 10,
    WEIGHT_COUNT = 5,
};

typedef struct {
    int64_t accesses;
    int64_t citations;
} tally;

typedef struct {
    const hats_cortex_store *store;
    tally *tallies; /* by the head's place */
    hats_bytes weights[WEIGHT_COUNT];
    int64_t times_learnt;
} replay;

/* From the four operations alone, which IEEE 754 rounds alike everywhere; libm's log does not. */
static double natural_log(double x) {
    double halvings = 0;
    while (x >= 2) {
        x /= 2;
        halvings += 1;
    }
    const double z = (x - 1) / (x + 1);
    double sum = 0;
    for (int32_t term = SERIES_TERMS; term >= 0; term--) {
        sum = sum * (z * z) + 1.0 / (2 * term + 1);
    }
    return halvings * 0.6931471805599453 + 2 * z * sum;
}

static float squash(uint64_t count) {
    return count >= SATURATION
               ? 1.0F
               : (float)(natural_log((double)count + 1) / natural_log(SATURATION + 1));
}

uint32_t hats_salience_score(uint64_t accesses, uint64_t citations, uint64_t importance) {
    const float weights[] = {0.25F, 0.15F, 0.30F, 0.20F};
    const float factors[] = {1.0F, squash(accesses), squash(citations), (float)importance / 10.0F};
    /* One operation to a statement, since some machines would keep more precision within one. */
    float sum = 0;
    float total = 0;
    for (size_t i = 0; i < HATS_COUNT(weights); i++) {
        const float product = weights[i] * factors[i];
        sum += product;
        total += weights[i];
    }
    const float score = sum / total;
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return bits;
}

static void count_ids(const replay *r, hats_bytes ids, int64_t accesses, int64_t citations) {
    for (hats_cbor_span id; hats_cbor_span_take(&ids, &id);) {
        const hats_cortex_pair *head =
            hats_cortex_find_named(r->store, HATS_CORTEX_HEAD, id.content);
        if (head != NULL) {
            tally *t = &r->tallies[head - r->store->tables[HATS_CORTEX_HEAD].pairs];
            t->accesses += accesses;
            t->citations += t->citations + citations >= 0 ? citations : 0;
        }
    }
}

static void replay_attest(const replay *r, const hats_cbor_span_map *payload) {
    const hats_bytes reason = payload->at[ATTEST_REASON].content;
    if (payload->at[ATTEST_OUTCOME].number == 0) {
        count_ids(r, payload->at[ATTEST_CITED].content, 1, 1);
    } else if (hats_bytes_is(reason, "factual_error") ||
               hats_bytes_is(reason, "wrong_assumption")) {
        count_ids(r, payload->at[ATTEST_CITED].content, 0, -1);
    }
}

static bool replay_entry(replay *r, const hats_cortex_pair *pair, hats_error *error) {
    hats_cbor_span_map entry, payload;
    const bool is_decoded = hats_cortex_decode(pair, &entry);
    const hats_cortex_entry_kind kind =
        hats_cortex_entry_kind_of(entry.at[HATS_ENTRY_KIND].content);
    if (is_decoded && kind != HATS_ENTRY_FIND_LATE && kind != HATS_ENTRY_ATTEST &&
        kind != HATS_ENTRY_LEARN_WEIGHTS) {
        return true;
    }
    if (!is_decoded ||
        !hats_cortex_decode_payload(kind, entry.at[HATS_ENTRY_PAYLOAD].content, &payload)) {
        return hats_fail(error, "%s cannot be decoded", hats_cortex_describe(pair->key).text);
    }
    if (kind == HATS_ENTRY_FIND_LATE) {
        count_ids(r, payload.at[FIND_ACCESSED].content, 1, 0);
    } else if (kind == HATS_ENTRY_ATTEST) {
        replay_attest(r, &payload);
    } else if (payload.at[LEARN_SKIPPED].number == 0) {
        r->times_learnt++;
        for (size_t i = 0; i < WEIGHT_COUNT; i++) {
            r->weights[i] = payload.at[LEARN_NEW_WEIGHTS + i].whole;
        }
    }
    return true;
}

static hats_bytes unless_zero(hats_cbor_span_scratch *scratch, int64_t number) {
    return number != 0 ? hats_cbor_span_encode_integer(scratch, number) : hats_bytes_of("");
}

static void write_record(hats_buffer *out, const hats_cbor_span_map *head, tally counts,
                         int64_t now) {
    const bool is_live = head->at[HATS_HEAD_TOMBSTONE].type == HATS_SPAN_ABSENT;
    const hats_cbor_span *importance = &head->at[HATS_HEAD_IMPORTANCE];
    hats_buffer score = {0};
    hats_cbor_span_write_float32(&score, is_live ? hats_salience_score((uint64_t)counts.accesses,
                                                                       (uint64_t)counts.citations,
                                                                       importance->number)
                                                 : 0);
    hats_cbor_span_scratch scratch[3];
    const hats_bytes time = hats_cbor_span_encode_integer(&scratch[0], now);
    const hats_bytes fields[] = {
        hats_bytes_of("\1"),
        time,
        unless_zero(&scratch[1], is_live ? counts.accesses : 0),
        unless_zero(&scratch[2], is_live ? counts.citations : 0),
        importance->number != 0 ? importance->whole : hats_bytes_of(""),
        [6] = hats_buffer_bytes(&score),
        time,
    };
    hats_cbor_span_write_map(out, fields, HATS_COUNT(fields));
    out->failed |= score.failed;
    hats_buffer_free(&score);
}

static void write_weights(hats_buffer *out, const replay *r, int64_t now) {
    hats_cbor_span_scratch scratch[2];
    hats_bytes fields[] = {hats_bytes_of("\1"),
                           [1 + WEIGHT_COUNT] = hats_cbor_span_encode_integer(&scratch[0], now),
                           hats_cbor_span_encode_integer(&scratch[1], r->times_learnt)};
    memcpy(fields + 1, r->weights, sizeof r->weights);
    hats_cbor_span_write_map(out, fields, HATS_COUNT(fields));
}

static bool give(hats_bytes key, hats_buffer *value, hats_pair_visitor *visit, void *context,
                 hats_error *error) {
    const bool ok = (!value->failed || hats_out_of_memory(error)) &&
                    visit(context, key, hats_buffer_bytes(value), error);
    hats_buffer_truncate(value, 0);
    return ok;
}

bool hats_salience_rebuild(const hats_cortex_store *store, int64_t now, hats_pair_visitor *visit,
                           void *context, hats_error *error) {
    const hats_cortex_table *journal = &store->tables[HATS_CORTEX_ENTRY];
    const hats_cortex_table *heads = &store->tables[HATS_CORTEX_HEAD];
    replay r = {.store = store, .tallies = calloc(heads->count + 1, sizeof *r.tallies)};
    hats_buffer value = {0};
    bool ok = r.tallies != NULL || hats_out_of_memory(error);
    for (size_t i = 0; ok && i < journal->count; i++) {
        ok = replay_entry(&r, &journal->pairs[i], error);
    }
    for (size_t i = 0; ok && i < heads->count; i++) {
        hats_cbor_span_map head;
        ok = hats_cortex_decode(&heads->pairs[i], &head) ||
             hats_fail(error, "%s cannot be decoded",
                       hats_cortex_describe(heads->pairs[i].key).text);
        if (ok) {
            hats_cortex_key key = hats_cortex_key_of("salience/");
            hats_cortex_key_add(&key, heads->pairs[i].name.data, HATS_CORTEX_ID_SIZE);
            write_record(&value, &head, r.tallies[i], now);
            ok = give(hats_cortex_key_bytes(&key), &value, visit, context, error);
        }
    }
    if (ok && r.times_learnt > 0) {
        write_weights(&value, &r, now);
        ok = give(hats_bytes_of("meta/salience_weights"), &value, visit, context, error);
    }
    hats_buffer_free(&value);
    free(r.tallies);
    return ok;
}
