/* A copy of a record, for a finding that can be made only in finish(). */
#ifndef HATS_SUPPORT_LATE_RECORD_H
#define HATS_SUPPORT_LATE_RECORD_H

#include "base/arena.h"
#include "plugins/support/bridge.h"

HATS_MUST_USE static inline hats_rc hats_keep_record(hats_stage *stage, hats_arena *arena,
                                                     const hats_record *record, hats_record *copy) {
    *copy = *record;
    copy->kind = hats_arena_text(arena, record->kind);
    copy->label = record->label != NULL ? hats_arena_text(arena, record->label) : NULL;
    const bool is_whole = copy->kind != NULL && (copy->label != NULL || record->label == NULL);
    return is_whole ? HATS_OK : hats_stage_out_of_memory(stage);
}

#endif
