/* A witness on HTTP. Each connection has a thread, so the syncs of different logs overlap and the
 * file system commits them together. */
#ifndef HATS_WITNESS_SERVER_H
#define HATS_WITNESS_SERVER_H

#include "deadlines.h"
#include "witness.h"

enum {
    HATS_WITNESS_MAX_REQUEST = 128 * 1024
};

/* The caller fills in all but `daemon`, and calls hats_deadlines_enforce now and then. */
typedef struct {
    const hats_witness *witness;
    const char *tls_certificate; /* both in PEM, or NULL for plain HTTP */
    const char *tls_key;
    uint32_t max_connections;
    uint32_t max_per_address;
    hats_deadlines deadlines;
    void (*complain)(const hats_error *error); /* about the witness's own trouble; on any thread */
    struct MHD_Daemon *daemon;
} hats_witness_server;

/* Takes over the listening socket. */
HATS_MUST_USE bool hats_witness_server_start(hats_witness_server *server, int listener,
                                             hats_error *error);
void hats_witness_server_stop(hats_witness_server *server);

#endif
