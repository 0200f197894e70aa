/* Scratch journals and seeded writes to them. */
#ifndef HATS_TESTS_TOOLS_JOURNAL_WORKLOAD_H
#define HATS_TESTS_TOOLS_JOURNAL_WORKLOAD_H

#include "harness.h"
#include "tools/journal/journal.h"

typedef struct {
    char text[512];
} path_text;

path_text scratch_make(void);
void scratch_remove(const char *directory);
path_text path_in(const char *directory, const char *name);

/* The journal file of a directory, whole. */
void read_journal(const char *directory, hats_buffer *out);
void write_journal(const char *directory, hats_bytes contents);

/* One way to write each kind of entry. A kind without one fails the replay-invariant test. */
typedef void entry_writer(const char *directory, hats_rng *rng);
extern entry_writer *const entry_writers[HATS_ENTRY_KINDS];

/* NULL on failure. */
hats_journal *open_journal(const char *directory, hats_journal_access access, hats_error *error);
bool rebuild_journal(const char *directory, bool is_verify_only, hats_rebuild_report *report,
                     hats_error *error);

/* A count from the environment. */
size_t count_from(const char *variable, size_t otherwise);

#endif
