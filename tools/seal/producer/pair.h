/* A file and the secret that belongs with it: a salted bundle and its seed, or a public key and its
 * secret key. No file system renames two files at once, so the first waits, synced, under a name
 * that follows from the secret. If the secret is then found in place, the pair can be completed. */
#ifndef HATS_SEAL_PRODUCER_PAIR_H
#define HATS_SEAL_PRODUCER_PAIR_H

#include "base/file.h"

/* Commits `file`, and writes the secret with mode 0600. If either cannot be written, both names
 * keep what they had. Signals to this thread wait until it returns. */
HATS_MUST_USE bool hats_pair_commit(hats_new_file *file, const char *secret_path, hats_bytes secret,
                                    hats_overwrite overwrite, hats_error *error);

/* Completes a commit that was killed between its two renames, and says whether there was one. */
HATS_MUST_USE bool hats_pair_recover(const char *path, const char *secret_path, bool *has_recovered,
                                     hats_error *error);

/* For a note, with the two paths. */
#define HATS_PAIR_RECOVERED "%s: an interrupted run had replaced %s; this file now matches it again"

#endif
