/* The program behind `hats witness serve`. */
#include "command.h"

#include "server.h"

#include "cli/dispatch.h"
#include "cli/output.h"
#include "tools/network/command_flags.h"

#include "base/file.h"
#include "base/number.h"

#include <errno.h>
#include <netdb.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    PEM_MOST = 1024 * 1024,
    FILES_PER_CONNECTION = 4, /* its socket, the log's folder, a new file and its directory */
    SPARE_FILES = 32,
};

/* A port alone, or after a bare colon, is on loopback. */
static bool resolve(const char *address, struct addrinfo **found, hats_error *error) {
    const char *colon = strrchr(address, ':');
    const char *port = colon != NULL ? colon + 1 : address;
    int size = colon != NULL ? (int)(colon - address) : 0;
    const bool has_brackets = size >= 2 && address[0] == '[' && address[size - 1] == ']';
    size -= has_brackets ? 2 : 0;
    char host[NI_MAXHOST] = "127.0.0.1";
    if (size > 0) {
        (void)snprintf(host, sizeof host, "%.*s", size, has_brackets ? address + 1 : address);
    }
    uint64_t number = 0;
    if (!hats_number_parse(hats_bytes_of(port), UINT16_MAX, &number) ||
        (!has_brackets && strchr(host, ':') != NULL)) {
        return hats_fail(
            error,
            "--listen takes an address and a port, such as " HATS_WITNESS_DEFAULT_ADDRESS
            " or [::1]:7380, not \"%s\"",
            address);
    }
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    const int code = getaddrinfo(host, port, &hints, found);
    return code == 0 || hats_fail(error, "cannot listen on %s: %s", address, gai_strerror(code));
}

static bool listen_on(const char *address, int *listener, hats_error *error) {
    struct addrinfo *found = NULL;
    if (!resolve(address, &found, error)) {
        return false;
    }
    const int yes = 1;
    *listener = socket(found->ai_family, SOCK_STREAM, 0);
    const bool ok =
        (*listener >= 0 && setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
         bind(*listener, found->ai_addr, found->ai_addrlen) == 0 &&
         listen(*listener, SOMAXCONN) == 0) ||
        hats_fail(error, "cannot listen on %s: %s", address, strerror(errno));
    freeaddrinfo(found);
    return ok;
}

static void print_address(const hats_witness_server *server, int listener) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    if (getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        (void)getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                          NI_NUMERICHOST | NI_NUMERICSERV);
    }
    const bool is_ipv6 = strchr(host, ':') != NULL;
    hats_print_line("Listening on %s://%s%s%s:%s", server->tls_key != NULL ? "https" : "http",
                    is_ipv6 ? "[" : "", host, is_ipv6 ? "]" : "", port);
    (void)fflush(stdout);
}

/* Connections must not use up the descriptors that answering them needs. */
static uint64_t connections_that_fit(uint64_t wanted) {
    struct rlimit files = {0};
    (void)getrlimit(RLIMIT_NOFILE, &files);
    const rlim_t needed = wanted * FILES_PER_CONNECTION + SPARE_FILES;
    files.rlim_cur = needed < files.rlim_max ? needed : files.rlim_max;
    (void)setrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur == needed) {
        return wanted;
    }
    const uint64_t fit = files.rlim_cur > SPARE_FILES + FILES_PER_CONNECTION
                             ? (files.rlim_cur - SPARE_FILES) / FILES_PER_CONNECTION
                             : 1;
    hats_note("the limit on open files allows only %u connections; raise it for more",
              (unsigned)fit);
    return fit;
}

static bool read_limits(const hats_arguments *arguments, hats_witness_server *server,
                        hats_error *error) {
    uint64_t most = 2048;
    if (!hats_flag_number(arguments, "max-connections", 1, 100000, &most, error)) {
        return false;
    }
    most = connections_that_fit(most);
    uint64_t per_address = (most + 1) / 2;
    const bool ok =
        hats_flag_number(arguments, "max-per-address", 1, 100000, &per_address, error) &&
        hats_network_flag_duration(arguments, "idle", &server->deadlines.allowance_ms, error);
    server->max_connections = (uint32_t)most;
    server->max_per_address = (uint32_t)per_address;
    return ok;
}

static bool read_tls(const hats_arguments *arguments, hats_buffer *certificate, hats_buffer *key,
                     hats_witness_server *server, hats_error *error) {
    const char *certificate_path = hats_flag_value(arguments, "tls-certificate");
    const char *key_path = hats_flag_value(arguments, "tls-key");
    if (certificate_path == NULL || key_path == NULL) {
        return certificate_path == key_path ||
               hats_fail(error, "give both --tls-certificate and --tls-key, or neither");
    }
    const bool ok = hats_file_read(certificate_path, PEM_MOST, certificate, error) &&
                    hats_file_read(key_path, PEM_MOST, key, error);
    server->tls_certificate = hats_buffer_text(certificate);
    server->tls_key = hats_buffer_text(key);
    return ok;
}

/* Once a second at most, or a full disk would fill the system's log too. */
static void complain(const hats_error *error) {
    static _Atomic int64_t last;
    const int64_t now = time(NULL);
    if (atomic_exchange(&last, now) != now) {
        hats_note("%s", error->message);
    }
}

static bool run(hats_witness_server *server, const char *address, hats_error *error) {
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);
    int listener = -1;
    if (!listen_on(address, &listener, error) ||
        !hats_witness_server_start(server, listener, error)) {
        return false;
    }
    print_address(server, listener);
    const struct timespec tick = {.tv_nsec = 500L * 1000 * 1000};
    while (sigtimedwait(&stops, NULL, &tick) < 0) {
        hats_deadlines_enforce(&server->deadlines);
    }
    hats_witness_server_stop(server);
    return true;
}

static int32_t serve_main(const hats_arguments *arguments) {
    hats_witness witness = {0};
    hats_witness_server server = {
        .witness = &witness,
        .deadlines = {.lock = PTHREAD_MUTEX_INITIALIZER, .allowance_ms = 10L * 1000},
        .complain = complain,
    };
    hats_buffer certificate = {0}, key = {0};
    hats_error error;
    const char *address = hats_flag_value(arguments, "listen");
    const bool ok = hats_witness_open_as_owner(&witness, arguments->operands[0], &error) &&
                    read_limits(arguments, &server, &error) &&
                    read_tls(arguments, &certificate, &key, &server, &error) &&
                    run(&server, address != NULL ? address : HATS_WITNESS_DEFAULT_ADDRESS, &error);
    hats_buffer_free(&certificate);
    hats_buffer_free(&key);
    hats_witness_close(&witness);
    return ok ? 0 : hats_complain(&error);
}

int main(int argc, char **argv) {
    hats_command serve = hats_witness_serve_command;
    serve.run = serve_main;
    const hats_command program = {
        .name = "hats witness",
        .summary = "The part of hats that listens on the network",
        .subcommands = (const hats_command *const[]){&serve, NULL},
    };
    return hats_main(&program, argc, argv);
}
