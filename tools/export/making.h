/* Making an export: what is chosen of each trail, and writing that. */
#ifndef HATS_EXPORT_MAKING_H
#define HATS_EXPORT_MAKING_H

#include "export/export.h"
#include "note/checkpoint.h"
#include "trail/selection.h"
#include "zip/writer.h"

#include <jansson.h>
#include <sys/stat.h>

typedef struct {
    const char *path;
    hats_note_checkpoint stated;
    bool has_trail;
} hats_export_checkpoint;

typedef struct {
    const char *path;
    struct stat directory; /* to know it again under another name */

    /* Set by hats_export_choose. */
    hats_trail_names names;
    const hats_segment_file *files;
    size_t file_count;
    hats_names erasures;    /* all that the trail has */
    bool awaits_checkpoint; /* it has such anchors, but none for the end of the period */
    bool awaits_stamp;

    /* Set by hats_export_write. The ids are run together, each once. */
    const char *folder;
    hats_buffer signer_ids;
    hats_buffer eraser_ids;
} hats_export_trail;

/* Starts as zeros, but for `zips`. */
typedef struct {
    hats_arena arena;
    hats_zip_cache zips;
    hats_scope scope;
    hats_export_checkpoint *checkpoints;
    size_t checkpoint_count;
    hats_export_trail *trails;
    size_t trail_count;

    /* What was written. A line in pieces counts once, where it ends. */
    uint64_t segments;
    uint64_t lines_shown;
    uint64_t lines_withheld;
} hats_export_job;

/* choice.c */
HATS_MUST_USE bool hats_export_choose(hats_export_job *job, hats_export_trail *trail,
                                      hats_error *error);

/* contents.c: writes the whole file. It sorts the trails, so that their order does not show. */
HATS_MUST_USE bool hats_export_write(hats_export_job *job, hats_zip_writer *zip, hats_error *error);

/* names.c: `stem` and `suffix` as a name that any system can unzip, and that is not in the set
 * `taken`, which it joins. NULL if memory runs out. */
HATS_MUST_USE const char *hats_export_name(hats_bytes stem, const char *suffix, json_t *taken,
                                           hats_arena *arena);

#endif
