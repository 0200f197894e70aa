#ifndef HATS_HOST_OS_LOCATE_H
#define HATS_HOST_OS_LOCATE_H

/* The file that libhats was loaded from. */
const char *hats_library_path(void);

#endif
