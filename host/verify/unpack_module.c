/* A module, so that a bundle that is not packed costs no start-up for zlib and libzstd. */
#include "compress/whole_file.h"

__attribute__((visibility("default"))) hats_unpack_function hats_module_unpack;

bool hats_module_unpack(int fd, const char *name, uint64_t limit, int *unpacked,
                        hats_error *error) {
    return hats_unpack(fd, name, limit, unpacked, error);
}
