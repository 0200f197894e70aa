/* make_store DUMP DIRECTORY: makes a Pebble store, with every derived key, from a dump of records.
 * Prints how many tree nodes it has. */
#include "write_pebble.h"

#include "base/cores.h"
#include "extensions/matrix/store/dump.h"
#include "extensions/matrix/store/rebuild.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MEMORIES_IN_LOG = 100 /* about 2 MB */
};

int main(int argc, char **argv) {
    hats_file_position dump = {argc == 3 ? open(argv[1], O_RDONLY) : -1, "the dump", 0};
    if (dump.fd < 0 || mkdir(argv[2], 0777) != 0 || chdir(argv[2]) != 0) {
        (void)fputs("usage: matrix_make_store DUMP NEW-DIRECTORY\n", stderr);
        return 2;
    }
    hats_error error;
    hats_pair_source source;
    hats_cortex_store store = {0};
    hats_cortex_trees trees = {0};
    bool ok = hats_dump_open(hats_source_of_file(&dump), false, &source, &error) &&
              hats_cortex_scan_records(&source, hats_cortex_keep, &store, &error) &&
              hats_cortex_trees_build(&trees, &store, hats_cpu_at_most(HATS_CPU_AVX512),
                                      hats_usable_cores(), &error);
    pebble_writer writer = {.log_every =
                                1 + trees.leaf_count[HATS_CORTEX_MEMORIES] / MEMORIES_IN_LOG};
    ok = ok && hats_cortex_rebuild(&store, &trees, 0, write_pebble_pair, &writer, &error) &&
         write_pebble_finish(&writer, &error);
    if (ok) {
        printf("%" PRIu64 "\n", writer.tree_nodes);
    } else {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    hats_cortex_trees_free(&trees);
    hats_cortex_free(&store);
    hats_pair_source_close(&source);
    return !ok;
}
