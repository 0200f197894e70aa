/* HTTP requests to one address that the user gave. A client follows no redirect, uses no proxy,
 * speaks only http and https, and bounds the time and the size of every reply.
 * Only programs in the private directory may link this. */
#ifndef HATS_NETWORK_HTTP_H
#define HATS_NETWORK_HTTP_H

#include "base/buffer.h"
#include "base/error.h"

enum {
    HATS_HTTP_TIMEOUT_MS = 10 * 1000, /* by default, for a whole exchange */
    HATS_HTTP_MAX_REPLY = 256 * 1024, /* with its headers */
};

/* It keeps its connection open. One thread may use it at a time. */
typedef struct hats_http hats_http;

typedef struct {
    const char *url;
    hats_bytes tls_roots; /* certificates in PEM to trust for https; if empty, the system's */
    int64_t timeout_ms;
} hats_http_options;

typedef struct {
    const char *path;         /* joined to the URL's own; NULL for the URL itself */
    const char *content_type; /* of `body`; NULL for a GET */
    hats_bytes body;
} hats_http_request;

/* It lasts until the client's next request. */
typedef struct {
    uint32_t status;
    hats_bytes content_type; /* without its parameters */
    hats_bytes body;
} hats_http_reply;

/* Contacts nobody yet. NULL on failure. */
HATS_MUST_USE hats_http *hats_http_open(const hats_http_options *options, hats_error *error);
void hats_http_close(hats_http *http);

/* The URL without any user name and password, for messages. */
const char *hats_http_name(const hats_http *http);

/* False if no whole reply came, or it was a redirect. Messages do not name the address. */
HATS_MUST_USE bool hats_http_send(hats_http *http, const hats_http_request *request,
                                  hats_http_reply *reply, hats_error *error);

/* The error for a status that the caller did not expect. Always false. */
bool hats_http_fail_status(const hats_http_reply *reply, hats_error *error);

#endif
