/* For libraries that end the process when memory runs out. libarchive calls exit(1), which would
 * read as a verdict on the evidence, and RocksDB aborts. Both become exit 4. */
#ifndef HATS_BASE_LAST_RESORT_H
#define HATS_BASE_LAST_RESORT_H

/* Says that memory ran out, and ends the process at once. */
_Noreturn void hats_exit_out_of_memory(void);

/* Between these two, an exit() on this thread is taken to mean that. They do not nest. */
void hats_distrust_exit(void);
void hats_trust_exit(void);

#endif
