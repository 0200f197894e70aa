#ifndef HATS_HOST_RUN_INPUT_H
#define HATS_HOST_RUN_INPUT_H

#include <hats/hats.h>

struct hats_input {
    int fd; /* of a directory, or of a file that pread can read from its start */
    uint64_t size;
    hats_input_info info;
    char *log; /* the log that this bundle was opened in place of, or NULL */
    char name[];
};

#endif
