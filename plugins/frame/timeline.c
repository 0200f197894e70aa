#include "timeline.h"

enum {
    COUNTS_AND_TIMES = 4,
    COUNTS_ALONE = 2
};

static void include_time(hats_timeline_part *part, int64_t time) {
    part->earliest = part->has_time && part->earliest < time ? part->earliest : time;
    part->latest = part->has_time && part->latest > time ? part->latest : time;
    part->has_time = true;
}

static hats_timeline_part merged(hats_timeline_part first, hats_timeline_part second) {
    first.verified += second.verified;
    first.failed += second.failed;
    if (second.has_time) {
        include_time(&first, second.earliest);
        include_time(&first, second.latest);
    }
    return first;
}

static hats_timeline_part *part_of(hats_timeline *timeline, uint64_t node) {
    hats_timeline_part *parts = timeline->parts;
    while (node >> timeline->shift >= HATS_TIMELINE_PARTS) {
        for (size_t i = 0; i < HATS_TIMELINE_PARTS; i++) {
            parts[i] = i < HATS_TIMELINE_PARTS / 2 ? merged(parts[2 * i], parts[2 * i + 1])
                                                   : (hats_timeline_part){0};
        }
        timeline->shift++;
    }
    return &parts[node >> timeline->shift];
}

void hats_timeline_note_failure(hats_timeline *timeline, uint64_t node) {
    if (!timeline->has_failure || node < timeline->first_failure) {
        timeline->has_failure = true;
        timeline->first_failure = node;
    }
}

void hats_timeline_note_time(hats_timeline *timeline, uint64_t node, const hats_value *time) {
    if (time->type != HATS_TIME) {
        return;
    }
    include_time(part_of(timeline, node), time->as.integer);
    if (timeline->has_failure && node == timeline->first_failure) {
        timeline->failure_time = hats_make_integer(time->as.integer);
    }
}

void hats_timeline_count(hats_timeline *timeline, uint64_t node, bool is_verified,
                         bool has_failed) {
    hats_timeline_part *part = part_of(timeline, node);
    part->verified += is_verified;
    part->failed += has_failed;
}

hats_rc hats_timeline_publish(hats_stage *stage, const hats_timeline *timeline, uint64_t nodes) {
    const size_t count = (size_t)((nodes - 1) >> timeline->shift) + 1;
    hats_value cells[HATS_TIMELINE_PARTS][COUNTS_AND_TIMES];
    hats_value rows[HATS_TIMELINE_PARTS];
    for (size_t i = 0; i < count; i++) {
        const hats_timeline_part *part = &timeline->parts[i];
        cells[i][0] = hats_make_count(part->verified);
        cells[i][1] = hats_make_count(part->failed);
        cells[i][2] = hats_make_integer(part->earliest);
        cells[i][3] = hats_make_integer(part->latest);
        rows[i] = hats_make_list(cells[i], part->has_time ? COUNTS_AND_TIMES : COUNTS_ALONE);
    }
    const hats_value failure[] = {hats_make_count(timeline->first_failure), timeline->failure_time};
    const hats_member members[] = {
        {"step", hats_make_count(UINT64_C(1) << timeline->shift)},
        {"parts", hats_make_list(rows, count)},
        {"first_failure", hats_is_present(&timeline->failure_time)
                              ? hats_make_list(failure, HATS_COUNT(failure))
                              : hats_make_absent()},
    };
    return hats_add_fact(stage, "timeline", hats_make_map(members, HATS_COUNT(members)));
}
