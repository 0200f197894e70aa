/* The flags of every command that contacts an address. */
#ifndef HATS_NETWORK_COMMAND_FLAGS_H
#define HATS_NETWORK_COMMAND_FLAGS_H

#include "cli/command.h"
#include "http.h"

extern const hats_flag hats_network_flags[];

/* `roots` holds what `options` points to; the caller frees it in any case. */
HATS_MUST_USE bool hats_network_options(const hats_arguments *arguments, const char *url,
                                        hats_buffer *roots, hats_http_options *options,
                                        hats_error *error);

/* From 1 ms to a year. `*milliseconds` is left alone if the flag was not given. */
HATS_MUST_USE bool hats_network_flag_duration(const hats_arguments *arguments, const char *name,
                                              int64_t *milliseconds, hats_error *error);

#endif
