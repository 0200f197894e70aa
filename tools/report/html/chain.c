#include "chain.h"

#include "result/members.h"
#include "tools/report/cause.h"
#include "json/access.h"

static const int64_t most_nodes = INT64_C(1) << 40;
/* 0001-01-01 and the end of 9999, widened by the day that a zone's offset can add. */
static const int64_t first_time = -62135683200000, last_time = 253402387200000;

static hats_time_span span_of(const json_t *earliest, const json_t *latest) {
    const hats_time_span span = {true, json_integer_value(earliest), json_integer_value(latest)};
    const bool is_sound = json_is_integer(earliest) && json_is_integer(latest) &&
                          first_time <= span.earliest && span.earliest <= span.latest &&
                          span.latest <= last_time;
    return is_sound ? span : (hats_time_span){0};
}

static void widen(hats_time_span *span, hats_time_span more) {
    span->earliest =
        span->is_known && span->earliest < more.earliest ? span->earliest : more.earliest;
    span->latest = span->is_known && span->latest > more.latest ? span->latest : more.latest;
    span->is_known = true;
}

/* 0 for anything but a number from 0 to `most`. */
static uint64_t count_up_to(const json_t *number, uint64_t most) {
    const json_int_t count = json_integer_value(number);
    return count >= 0 && (uint64_t)count <= most ? (uint64_t)count : 0;
}

static void cut_into_parts(hats_html_chain *chain, const json_t *timeline) {
    chain->step = 1;
    while (chain->nodes > chain->step * HATS_CHAIN_PARTS) {
        chain->step *= 2;
    }
    for (uint64_t first = 0; first < chain->nodes; first += chain->step) {
        const uint64_t end =
            first + chain->step < chain->nodes ? first + chain->step : chain->nodes;
        chain->parts[chain->part_count++] =
            (hats_html_chain_part){.first = first, .end = end, .tone = HATS_TONE_GOOD};
    }
    chain->has_timeline =
        hats_member_number(timeline, HATS_RESULT_STEP) == (int64_t)chain->step &&
        json_array_size(json_object_get(timeline, HATS_RESULT_PARTS)) == chain->part_count;
}

static void read_part(hats_html_chain *chain, hats_html_chain_part *part, const json_t *row) {
    const uint64_t nodes = part->end - part->first;
    const uint64_t failed = count_up_to(json_array_get(row, 1), nodes);
    const uint64_t verified = count_up_to(json_array_get(row, 0), nodes - failed);
    chain->failed += failed;
    chain->undecided += nodes - failed - verified;
    part->tone = failed > 0 ? HATS_TONE_BAD : verified < nodes ? HATS_TONE_OPEN : HATS_TONE_GOOD;
    part->times = span_of(json_array_get(row, 2), json_array_get(row, 3));
    if (part->times.is_known) {
        chain->runs_backwards |=
            chain->times.is_known && part->times.earliest < chain->times.latest;
        widen(&chain->times, part->times);
    } else {
        chain->lacks_times = true;
    }
}

static void read_seal(hats_html_chain *chain, hats_seal_status status) {
    static const struct {
        const char *words;
        hats_tone tone;
    } seals[] = {
        [HATS_SEAL_VALID] = {"The seal holds.", HATS_TONE_GOOD},
        [HATS_SEAL_INVALID] = {"The seal does not hold.", HATS_TONE_BAD},
        [HATS_SEAL_KEY_UNKNOWN] = {"The seal's key is not known.", HATS_TONE_OPEN},
        [HATS_SEAL_ABSENT] = {"There is no seal.", HATS_TONE_OPEN},
    };
    chain->seal_words = seals[status].words;
    chain->seal_tone = seals[status].tone;
}

/* The first node of the gravest kind keeps the mark. */
static void offer_mark(hats_html_chain *chain, hats_mark mark, uint64_t node) {
    if (mark > chain->mark || (mark == chain->mark && node < chain->marked_node)) {
        chain->mark = mark;
        chain->marked_node = node;
        chain->marked_times = chain->parts[node / chain->step].times;
    }
}

static bool is_of_core(const hats_result_view *result, const hats_finding_view *finding) {
    for (size_t i = 0; i < json_array_size(result->stages) && i < HATS_CHAIN_PARTS; i++) {
        const hats_stage_view stage = hats_stage_at(result->stages, i);
        if (hats_bytes_equal(stage.id, finding->stage)) {
            return !stage.is_extension;
        }
    }
    return false;
}

/* The timeline knows the core's verdicts alone, and extensions can fail a node too. */
static void add_findings(hats_html_chain *chain, const hats_result_view *result) {
    const json_t *failures = result->failures;
    for (size_t i = 0; i < json_array_size(failures); i++) {
        const hats_finding_view finding = hats_finding_at(failures, i);
        const int64_t node = finding.node;
        if (node < 0 || (uint64_t)node >= chain->nodes) {
            continue;
        }
        hats_html_chain_part *part = &chain->parts[(uint64_t)node / chain->step];
        const hats_tone tone = hats_tone_of_finding(&finding);
        part->tone = part->tone == HATS_TONE_BAD ? HATS_TONE_BAD : tone;
        offer_mark(chain,
                   tone != HATS_TONE_BAD          ? HATS_MARK_UNDECIDED
                   : is_of_core(result, &finding) ? HATS_MARK_BREAK
                                                  : HATS_MARK_FAILURE,
                   (uint64_t)node);
    }
}

static void date_the_mark(hats_html_chain *chain, const json_t *first_failure) {
    const json_t *node = json_array_get(first_failure, 0), *time = json_array_get(first_failure, 1);
    const hats_time_span exact = span_of(time, time);
    if (json_is_integer(node) && (uint64_t)json_integer_value(node) == chain->marked_node &&
        exact.is_known && chain->marked_times.is_known &&
        chain->marked_times.earliest <= exact.earliest &&
        exact.latest <= chain->marked_times.latest) {
        chain->marked_times = exact;
    }
}

bool hats_html_chain_read(const hats_result_view *result, hats_html_chain *chain) {
    const int64_t nodes = result->nodes_total;
    const json_t *timeline = result->timeline;
    if (nodes <= 0 || nodes >= most_nodes || !result->has_chain || result->is_trail) {
        return false;
    }
    *chain = (hats_html_chain){.nodes = (uint64_t)nodes, .is_broken = result->is_chain_broken};
    cut_into_parts(chain, timeline);
    for (size_t i = 0; chain->has_timeline && i < chain->part_count; i++) {
        read_part(chain, &chain->parts[i],
                  json_array_get(json_object_get(timeline, HATS_RESULT_PARTS), i));
    }
    read_seal(chain, result->seal_status);
    add_findings(chain, result);
    date_the_mark(chain, json_object_get(timeline, HATS_RESULT_FIRST_FAILURE));
    if (chain->mark != HATS_MARK_BREAK && chain->seal_tone == HATS_TONE_BAD) {
        chain->mark = HATS_MARK_SEAL;
    }
    return true;
}
