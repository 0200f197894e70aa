/* Files that have no name until they are complete, so that even kill -9 leaves nothing behind.
 * Only Linux has them, and not on every file system. */
#ifndef HATS_SEAL_PRODUCER_UNNAMED_H
#define HATS_SEAL_PRODUCER_UNNAMED_H

#include <stdbool.h>
#include <stdint.h>

/* A descriptor for writing, or -1 if there can be no such file in `directory`. */
int hats_unnamed_open(const char *directory, uint32_t mode);

/* Sets errno on failure, to EEXIST if the name is taken. */
bool hats_unnamed_link(int fd, const char *path);

#endif
