/* Parses a command line against a command's table. */
#ifndef HATS_CLI_PARSE_H
#define HATS_CLI_PARSE_H

#include "command.h"

/* `words` ends with NULL. On false the flags that could be read are still there, so that the error
 * can be shown in the format asked for. Call hats_free_arguments afterwards in any case. */
HATS_MUST_USE bool hats_parse_arguments(hats_arguments *arguments, char *const *words,
                                        bool *wants_help, hats_error *error);
void hats_free_arguments(hats_arguments *arguments);

bool hats_is_help_flag(const char *word);

/* The flags of a list one by one, those of the lists within it included; NULL past the last. */
const hats_flag *hats_flag_at(const hats_flag *flags, size_t index);

/* NULL if the list has no flag of this name. */
const hats_flag *hats_flag_named(const hats_flag *flags, const char *name);

#endif
