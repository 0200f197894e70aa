/* Which log a file that is no stream's would be recorded as. */
#ifndef HATS_FOLLOW_SOURCES_H
#define HATS_FOLLOW_SOURCES_H

#include "examination.h"

/* The size of the source's name within the file's path, or 0 if the path does not give one. */
size_t hats_source_base_size(const hats_follower *follower, const hats_listing *listing,
                             const hats_found *file);

/* Sets `source`, `age` and `is_rotated`, from that size and from where streams have turned up.
 * It needs `kin`. */
void hats_source_name(hats_examination *exam, size_t base_size);

/* Makes a numbered file its own source if a program is writing it beside its supposed base, as one
 * with a log for each process does. */
void hats_source_reconsider(hats_examination *exam);

#endif
