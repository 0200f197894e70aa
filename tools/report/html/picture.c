/* The chain in order along the top, joined to a time axis below. Across, everything is placed in
 * percent and the picture has no viewBox, so that it fits any width while its text keeps its size.
 */
#include "parts.h"

#include "canon/time.h"
#include "chain.h"

#include <inttypes.h>
#include <stdio.h>

/* Across, in hundredths of a percent. */
enum {
    WIDTH = 10000,
    WIDTH_BEFORE_SEAL = 8900,
    SEAL_X = 9500,
    GAP = 8,
};

/* Down, in pixels from the middle of the chain. */
enum {
    FLAG_ROOM = 32,
    LABEL_Y = 13, /* from the top */
    CHAIN_Y = 36, /* from the top, where there is no flag */
    FAN_TOP = 11,
    AXIS_Y = 68,
    ROOM_BELOW_CHAIN = 22,
    ROOM_BELOW_AXIS = 42,
};

enum {
    MOST_BEADS = 10,
    MOST_NAMED = 5,
    LONG_SPAN_MS = 10000 /* beyond which milliseconds are not worth their room */
};

static const char *const glyphs[] = {
    [HATS_TONE_OPEN] = "M-3-2.500a3 3 0 1 1 4.3 2.700Q0 .9 0 2M0 5v.1",
    [HATS_TONE_GOOD] = "M-4.5 0l3 3.500l6-7",
    [HATS_TONE_BAD] = "M-4-4l8 8M4-4l-8 8",
};

static hats_html_short percent(int64_t x) {
    hats_html_short html;
    snprintf(html.text, sizeof html.text, "%" PRId64 ".%02" PRId64 "%%", x / 100, x % 100);
    return html;
}

static int64_t chain_width(const hats_html_chain *chain) {
    return chain->seal_words != NULL ? WIDTH_BEFORE_SEAL : WIDTH;
}

static int64_t edge_of(const hats_html_chain *chain, uint64_t node) {
    return (int64_t)node * chain_width(chain) / (int64_t)chain->nodes;
}

static int64_t middle_of(const hats_html_chain *chain, uint64_t node) {
    return (edge_of(chain, node) + edge_of(chain, node + 1)) / 2;
}

static int64_t place_of(const hats_html_chain *chain, int64_t time) {
    const int64_t span = chain->times.latest - chain->times.earliest;
    return span > 0 ? (time - chain->times.earliest) * chain_width(chain) / span
                    : chain_width(chain) / 2;
}

/* Sound nodes are not green: they are no pass unless the verdict is. */
static const char *class_of(hats_tone tone) {
    return tone == HATS_TONE_GOOD ? "sound" : hats_html_tone(tone);
}

static void put_text(hats_buffer *out, const char *class, int64_t x, int32_t y, const char *anchor,
                     const char *html) {
    hats_buffer_printf(
        out, "<text class=\"%s\" x=\"%s\" y=\"%" PRId32 "\" text-anchor=\"%s\">%s</text>\n", class,
        percent(x).text, y, anchor, html);
}

static void put_line(hats_buffer *out, const char *class, int64_t x1, int32_t y1, int64_t x2,
                     int32_t y2) {
    hats_buffer_printf(
        out, "<line class=\"%s\" x1=\"%s\" y1=\"%" PRId32 "\" x2=\"%s\" y2=\"%" PRId32 "\"/>\n",
        class, percent(x1).text, y1, percent(x2).text, y2);
}

static void put_token(hats_buffer *out, int64_t x, const char *kind, hats_tone tone,
                      const char *shape, const char *glyph) {
    hats_buffer_printf(out, "<svg class=\"%s %s\" x=\"%s\">%s<path d=\"%s\"/></svg>\n", kind,
                       class_of(tone), percent(x).text, shape, glyph);
}

static void put_dot(hats_buffer *out, const char *class, int64_t x, int32_t radius) {
    hats_buffer_printf(out, "<circle class=\"dot %s\" cx=\"%s\" cy=\"%d\" r=\"%" PRId32 "\"/>\n",
                       class, percent(x).text, AXIS_Y, radius);
}

static void put_beads(hats_buffer *out, const hats_html_chain *chain) {
    for (size_t i = 1; i < chain->part_count; i++) {
        const bool is_break = chain->mark == HATS_MARK_BREAK && chain->marked_node == i;
        put_line(out, is_break ? "link loose bad" : "link sound", middle_of(chain, i - 1), 0,
                 middle_of(chain, i), 0);
    }
    for (size_t i = 0; i < chain->part_count; i++) {
        const hats_tone tone = chain->parts[i].tone;
        put_token(out, middle_of(chain, i), "part bead", tone, "<circle r=\"11\"/>",
                  tone != HATS_TONE_GOOD || chain->has_timeline ? glyphs[tone] : "M0 0v.1");
        if (chain->parts[i].times.is_known) {
            put_dot(out, class_of(tone), place_of(chain, chain->parts[i].times.earliest), 3);
        }
    }
}

/* A failure is told by its height, and what is undecided by being hollow. */
static void put_blocks(hats_buffer *out, const hats_html_chain *chain) {
    for (size_t i = 0; i < chain->part_count; i++) {
        const hats_html_chain_part *part = &chain->parts[i];
        const int64_t left = edge_of(chain, part->first), width = edge_of(chain, part->end) - left;
        const int32_t half = part->tone == HATS_TONE_BAD ? 17 : 9;
        hats_buffer_printf(out,
                           "<rect class=\"part block %s\" x=\"%s\" y=\"-%" PRId32 "\" width=\"%s\" "
                           "height=\"%" PRId32 "\" rx=\"1.5\"/>\n",
                           class_of(part->tone), percent(left + GAP).text, half,
                           percent(width > 8 * GAP ? width - 3 * GAP : 5 * GAP).text, 2 * half);
    }
}

static void put_fan(hats_buffer *out, const hats_html_chain *chain) {
    hats_buffer_printf(out,
                       "<svg y=\"%d\" width=\"100%%\" height=\"%d\" viewBox=\"0 0 %d 1\" "
                       "preserveAspectRatio=\"none\">\n",
                       FAN_TOP, AXIS_Y - FAN_TOP, WIDTH);
    for (size_t i = 0; i < chain->part_count; i++) {
        const hats_html_chain_part *part = &chain->parts[i];
        const bool is_point = chain->step == 1;
        if (part->times.is_known) {
            hats_buffer_printf(
                out,
                "<path class=\"fan %s\" d=\"M%" PRId64 " 0H%" PRId64 "L%" PRId64 " 1H%" PRId64
                "z\"/>\n",
                class_of(part->tone), is_point ? middle_of(chain, i) : edge_of(chain, part->first),
                is_point ? middle_of(chain, i) : edge_of(chain, part->end),
                place_of(chain, part->times.latest), place_of(chain, part->times.earliest));
        }
    }
    hats_buffer_append_text(out, "</svg>\n");
}

typedef struct {
    char date[16];
    char clock[16];
} calendar;

static calendar calendar_of(int64_t time, bool with_milliseconds) {
    const hats_time_text whole = hats_time_format(time);
    const size_t date_size = strcspn(whole.text, "T");
    const char *clock = whole.text + date_size + 1;
    calendar spelt;
    snprintf(spelt.date, sizeof spelt.date, "%.*s", (int)date_size, whole.text);
    snprintf(spelt.clock, sizeof spelt.clock, "%.*s",
             (int)strcspn(clock, with_milliseconds ? "Z" : "."), clock);
    return spelt;
}

static void put_tick(hats_buffer *out, const hats_html_chain *chain, int64_t time,
                     const char *anchor) {
    const int64_t x = place_of(chain, time);
    const calendar spelt =
        calendar_of(time, chain->times.latest - chain->times.earliest <= LONG_SPAN_MS);
    put_line(out, "axis", x, AXIS_Y, x, AXIS_Y + 6);
    put_text(out, "label", x, AXIS_Y + 21, anchor, spelt.date);
    put_text(out, "label", x, AXIS_Y + 37, anchor, spelt.clock);
}

static void put_axis(hats_buffer *out, const hats_html_chain *chain) {
    const hats_time_span *times = &chain->times;
    put_line(out, "axis", 0, AXIS_Y, chain_width(chain), AXIS_Y);
    if (times->latest > times->earliest) {
        put_tick(out, chain, times->earliest, "start");
        put_tick(out, chain, times->latest, "end");
    }
    if (times->latest - times->earliest > 10 || times->latest == times->earliest) {
        put_tick(out, chain, times->earliest + (times->latest - times->earliest) / 2, "middle");
    }
}

static hats_html_short mark_words(const hats_html_chain *chain) {
    static const char *const words[] = {[HATS_MARK_UNDECIDED] = "Undecided",
                                        [HATS_MARK_FAILURE] = "Failure",
                                        [HATS_MARK_BREAK] = "Break"};
    hats_html_short html = {"Break at the seal"};
    if (chain->mark != HATS_MARK_SEAL) {
        snprintf(html.text, sizeof html.text, "%s at node %" PRIu64, words[chain->mark],
                 chain->marked_node);
    }
    return html;
}

static void put_mark(hats_buffer *out, const hats_html_chain *chain) {
    const bool is_seal = chain->mark == HATS_MARK_SEAL;
    const int64_t x = is_seal ? SEAL_X : middle_of(chain, chain->marked_node);
    const hats_time_span *times = &chain->marked_times;
    hats_buffer_printf(out, "<g class=\"mark %s\">\n",
                       chain->mark == HATS_MARK_UNDECIDED ? "open" : "bad");
    put_text(out, "flag", x, -34,
             x < WIDTH / 3       ? "start"
             : x > 2 * WIDTH / 3 ? "end"
                                 : "middle",
             mark_words(chain).text);
    hats_buffer_printf(out,
                       "<svg x=\"%s\"><path class=\"pointer\" d=\"M-7-29h14l-7 11z\"/></svg>\n",
                       percent(x).text);
    if (!is_seal && times->is_known && times->earliest == times->latest) {
        const int64_t place = place_of(chain, times->earliest);
        put_line(out, "trace", x, FAN_TOP, place, AXIS_Y);
        put_dot(out, "marked", place, 5);
    }
    hats_buffer_append_text(out, "</g>\n");
}

static void put_numbers(hats_buffer *out, const hats_html_chain *chain, int32_t y) {
    char label[32];
    if (chain->nodes > MOST_BEADS) {
        snprintf(label, sizeof label, "node %" PRIu64, chain->nodes - 1);
        put_text(out, "label", 0, y, "start", "node 0");
        put_text(out, "label", chain_width(chain), y, "end", label);
        return;
    }
    for (uint64_t node = 0; node < chain->nodes; node++) {
        snprintf(label, sizeof label, "%s%" PRIu64, chain->nodes <= MOST_NAMED ? "node " : "",
                 node);
        put_text(out, "label", middle_of(chain, node), y, "middle", label);
    }
}

static void put_seal(hats_buffer *out, const hats_html_chain *chain, int32_t label_y) {
    const int64_t end =
        chain->nodes <= MOST_BEADS ? middle_of(chain, chain->nodes - 1) : chain_width(chain);
    put_text(out, "label", SEAL_X, label_y, "middle", "seal");
    put_line(out, chain->seal_tone == HATS_TONE_GOOD ? "link sound" : "link loose sound", end, 0,
             SEAL_X, 0);
    put_token(out, SEAL_X, "seal", chain->seal_tone,
              "<rect x=\"-11\" y=\"-11\" width=\"22\" height=\"22\" rx=\"3\"/>",
              glyphs[chain->seal_tone]);
}

/* As "2026-05-15 14:30:00", with milliseconds where it has any. */
static void put_time(hats_buffer *out, const char *before, int64_t time) {
    const calendar spelt = calendar_of(time, time % 1000 != 0);
    hats_buffer_printf(out, "%s%s %s", before, spelt.date, spelt.clock);
}

static void put_span(hats_buffer *out, const char *before, const char *between,
                     hats_time_span times) {
    if (times.is_known) {
        put_time(out, times.earliest == times.latest ? ", dated " : before, times.earliest);
    }
    if (times.is_known && times.earliest != times.latest) {
        put_time(out, between, times.latest);
    }
    hats_buffer_append_text(out, times.is_known ? " UTC." : ".");
}

/* All that the picture shows, in words and without markup. */
static void describe(hats_buffer *out, const hats_html_chain *chain) {
    hats_buffer_append_text(out, hats_html_count(chain->nodes, "node").text);
    put_span(out, ", dated from ", " to ", chain->times);
    if (chain->mark != HATS_MARK_NONE) {
        hats_buffer_printf(out, " %s", mark_words(chain).text);
        put_span(out, ", dated between ", " and ",
                 chain->mark != HATS_MARK_SEAL ? chain->marked_times : (hats_time_span){0});
    }
    if (chain->is_broken && chain->mark < HATS_MARK_FAILURE) {
        hats_buffer_append_text(out, " The chain is broken, but no finding names the node.");
    }
    if (chain->failed > 0) {
        hats_buffer_printf(out, " %s failed the chain's checks.",
                           hats_html_count(chain->failed, "node").text);
    }
    if (chain->undecided > 0) {
        hats_buffer_printf(out, " %s could not be decided.",
                           hats_html_count(chain->undecided, "node").text);
    }
    hats_buffer_printf(out, "%s%s%s%s%s", chain->seal_words != NULL ? " " : "",
                       chain->seal_words != NULL ? chain->seal_words : "",
                       chain->runs_backwards ? " Some times run backwards." : "",
                       chain->lacks_times ? " Some nodes have no readable time." : "",
                       chain->has_timeline ? "" : " The result gives no times.");
}

static void put_legend(hats_buffer *out, const hats_html_chain *chain, bool omits_findings) {
    const char *const meanings[] = {
        [HATS_TONE_GOOD] =
            chain->has_timeline ? "hash, link, time and signatures hold" : "named by no finding",
        [HATS_TONE_OPEN] = "undecided",
        [HATS_TONE_BAD] = chain->step > 1 ? "at least one failure" : "failure"};
    static const hats_tone order[] = {HATS_TONE_GOOD, HATS_TONE_OPEN, HATS_TONE_BAD};
    hats_buffer_printf(out, "<ul class=\"legend%s%s\">\n", chain->has_timeline ? " ticked" : "",
                       chain->nodes <= MOST_BEADS ? " beads" : "");
    for (size_t i = 0; i < HATS_COUNT(order); i++) {
        size_t at = 0;
        while (at < chain->part_count && chain->parts[at].tone != order[i]) {
            at++;
        }
        if (at < chain->part_count) {
            hats_buffer_printf(out, "<li class=\"%s\">%s</li>\n", class_of(order[i]),
                               meanings[order[i]]);
        }
    }
    hats_buffer_append_text(out, "</ul>\n<p class=\"note\">");
    if (chain->step > 1) {
        hats_buffer_printf(out, "A block is %s. ", hats_html_count(chain->step, "node").text);
    }
    hats_buffer_printf(out, "%s%s</p>\n",
                       chain->times.is_known
                           ? "Lines join the nodes, in order, to the times that they state. "
                           : "",
                       omits_findings ? "Findings that the run did not keep may be unmarked." : "");
}

bool hats_html_picture(hats_buffer *out, const hats_result_view *result) {
    hats_html_chain chain;
    if (!hats_html_chain_read(result, &chain)) {
        return false;
    }
    const int32_t middle = CHAIN_Y + (chain.mark != HATS_MARK_NONE ? FLAG_ROOM : 0);
    hats_buffer_printf(
        out, "<figure>\n<svg width=\"100%%\" height=\"%" PRId32 "\" role=\"img\" aria-label=\"",
        middle + (chain.times.is_known ? AXIS_Y + ROOM_BELOW_AXIS : ROOM_BELOW_CHAIN));
    describe(out, &chain);
    hats_buffer_printf(out, "\">\n<g transform=\"translate(0 %" PRId32 ")\">\n", middle);
    if (chain.times.is_known) {
        put_fan(out, &chain);
        put_axis(out, &chain);
    }
    put_numbers(out, &chain, LABEL_Y - middle);
    if (chain.seal_words != NULL) {
        put_seal(out, &chain, LABEL_Y - middle);
    }
    (chain.nodes <= MOST_BEADS ? put_beads : put_blocks)(out, &chain);
    if (chain.mark != HATS_MARK_NONE) {
        put_mark(out, &chain);
    }
    hats_buffer_append_text(out, "</g>\n</svg>\n<figcaption>\n<p>");
    describe(out, &chain);
    hats_buffer_append_text(out, "</p>\n");
    put_legend(out, &chain, json_object_size(result->omitted) > 0);
    hats_buffer_append_text(out, "</figcaption>\n</figure>\n");
    return true;
}
