#include "notes.h"

#include "base/escape.h"

void hats_parser_notes_add(hats_parser_notes *notes, uint64_t line, hats_bytes subject,
                           const char *remark) {
    if (notes == NULL || notes->count == HATS_MAX_NOTES) {
        return;
    }
    hats_parser_note *note = hats_arena_alloc(notes->arena, sizeof *note);
    const char *text = hats_arena_text(notes->arena, hats_excerpt(subject).text);
    if (note == NULL || text == NULL) {
        notes->failed = true;
        return;
    }
    *note = (hats_parser_note){line, text, remark, NULL};
    *(notes->last != NULL ? &notes->last->next : &notes->first) = note;
    notes->last = note;
    notes->count++;
}
