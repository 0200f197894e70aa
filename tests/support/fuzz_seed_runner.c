/* Stands in for libFuzzer in ordinary builds: runs a fuzz target once on each file of a directory.
 */
#include "fuzz.h"

#include "base/file.h"

#include <dirent.h>
#include <stdio.h>

int main(int argc, char **argv) {
    DIR *directory = argc == 2 ? opendir(argv[1]) : NULL;
    if (directory == NULL) {
        fprintf(stderr, "usage: %s SEED_DIRECTORY\n", argv[0]);
        return 2;
    }
    size_t seeds = 0;
    for (const struct dirent *entry; (entry = readdir(directory)) != NULL;) {
        char path[4096];
        hats_buffer seed = {0};
        hats_error error;
        snprintf(path, sizeof path, "%s/%s", argv[1], entry->d_name);
        if (hats_file_read(path, SIZE_MAX, &seed, &error)) {
            LLVMFuzzerTestOneInput(seed.data, seed.size);
            seeds++;
        }
        hats_buffer_free(&seed);
    }
    closedir(directory);
    printf("%zu seeds\n", seeds);
    return seeds == 0;
}
