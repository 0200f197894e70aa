#include "server.h"

#include "protocol.h"

#include "base/hex.h"
#include "base/number.h"
#include "base/take.h"
#include "note/request.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <time.h>

enum {
    STACK_SIZE = 512 * 1024
};

static enum MHD_Result send_answer(struct MHD_Connection *connection, hats_witness_answer *answer) {
    struct MHD_Response *response =
        answer->body.failed ? NULL
                            : MHD_create_response_from_buffer(answer->body.size, answer->body.data,
                                                              MHD_RESPMEM_MUST_COPY);
    hats_buffer_free(&answer->body);
    if (response == NULL) {
        return MHD_NO;
    }
    const char *type =
        answer->status == MHD_HTTP_CONFLICT ? HATS_NOTE_SIZE_TYPE : "text/plain; charset=utf-8";
    enum MHD_Result result = MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    if (result == MHD_YES) {
        result = MHD_queue_response(connection, answer->status, response);
    }
    MHD_destroy_response(response);
    return result;
}

static bool route(const hats_witness *witness, const char *method, const char *path,
                  hats_bytes body, hats_witness_answer *answer, hats_error *error) {
    if (strcmp(path, "/add-checkpoint") == 0) {
        return strcmp(method, MHD_HTTP_METHOD_POST) == 0
                   ? hats_witness_add_checkpoint(witness, body, (uint64_t)time(NULL), answer, error)
                   : hats_witness_refuse(answer, MHD_HTTP_METHOD_NOT_ALLOWED, "use POST");
    }
    hats_bytes rest = hats_bytes_of(path), digits;
    uint8_t id[HATS_HASH_SIZE];
    if (!hats_take_prefix(&rest, "/") || !hats_take_until(&rest, '/', &digits) ||
        !hats_hex_decode(digits, id, sizeof id) || !hats_bytes_is(rest, "checkpoint")) {
        return hats_witness_refuse(answer, MHD_HTTP_NOT_FOUND, "this witness has no such page");
    }
    return strcmp(method, MHD_HTTP_METHOD_GET) == 0 || strcmp(method, MHD_HTTP_METHOD_HEAD) == 0
               ? hats_witness_get_checkpoint(witness, id, answer, error)
               : hats_witness_refuse(answer, MHD_HTTP_METHOD_NOT_ALLOWED, "use GET");
}

static bool announces_too_much(struct MHD_Connection *connection) {
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    uint64_t size = 0;
    return length != NULL &&
           !hats_number_parse(hats_bytes_of(length), HATS_WITNESS_MAX_REQUEST, &size);
}

/* Called once with the headers, then with each part of the body, and then with no more. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *part, size_t *part_size, void **state) {
    const hats_witness_server *server = context;
    hats_witness_answer answer = {0};
    hats_buffer *body = *state;
    (void)version;
    if (body == NULL && announces_too_much(connection)) {
        hats_witness_refuse(&answer, 413, "the request is too large");
        return send_answer(connection, &answer);
    }
    if (body == NULL) {
        *state = calloc(1, sizeof *body);
        return *state != NULL ? MHD_YES : MHD_NO;
    }
    if (*part_size > 0) {
        hats_buffer_append(body, part, *part_size);
        *part_size = 0;
        return body->failed || body->size > HATS_WITNESS_MAX_REQUEST ? MHD_NO : MHD_YES;
    }
    hats_error error;
    if (!route(server->witness, method, path, hats_buffer_bytes(body), &answer, &error)) {
        server->complain(&error);
        hats_buffer_free(&answer.body);
        hats_witness_refuse(&answer, MHD_HTTP_INTERNAL_SERVER_ERROR,
                            "the witness cannot use its files; its own log says why");
    }
    return send_answer(connection, &answer);
}

static void on_request_end(void *context, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode why) {
    hats_witness_server *server = context;
    if (*state != NULL) {
        hats_buffer_free(*state);
        free(*state);
        *state = NULL;
    }
    if (why == MHD_REQUEST_TERMINATED_COMPLETED_OK) {
        hats_deadline_renew(&server->deadlines,
                            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
                                ->socket_context);
    }
}

static void on_connection(void *context, struct MHD_Connection *connection, void **deadline,
                          enum MHD_ConnectionNotificationCode what) {
    hats_witness_server *server = context;
    if (what == MHD_CONNECTION_NOTIFY_STARTED) {
        *deadline = hats_deadline_start(
            &server->deadlines,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    } else {
        hats_deadline_end(&server->deadlines, *deadline);
    }
}

bool hats_witness_server_start(hats_witness_server *server, int listener, hats_error *error) {
    const bool has_tls = server->tls_key != NULL;
    const struct MHD_OptionItem tls[] = {
        {has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)server->tls_certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)server->tls_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    const unsigned flags =
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        has_tls ? flags | MHD_USE_TLS : flags, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, server->max_connections,
        MHD_OPTION_PER_IP_CONNECTION_LIMIT, server->max_per_address,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_SIZE,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    /* clang-format on */
    if (server->daemon != NULL) {
        return true;
    }
    return has_tls ? hats_fail(error, "cannot serve with this certificate and key; both must be in "
                                      "PEM, the key unencrypted, and they must belong together")
                   : hats_fault(error, "libmicrohttpd could not start");
}

void hats_witness_server_stop(hats_witness_server *server) {
    MHD_stop_daemon(server->daemon);
}
