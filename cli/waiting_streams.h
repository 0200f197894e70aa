/* A parent or a sibling process may make a pipe non-blocking at any time. stdio then takes a full
 * pipe for a failure and drops its buffer. The flag is theirs too, so it is not ours to clear. */
#ifndef HATS_CLI_WAITING_STREAMS_H
#define HATS_CLI_WAITING_STREAMS_H

/* Replaces stdout and stderr with streams that wait for room. They write to descriptors 1 and 2,
 * but fileno does not say so. Only glibc lets the two be replaced; elsewhere this does nothing. */
void hats_use_waiting_streams(void);

#endif
