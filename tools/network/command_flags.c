#include "command_flags.h"

#include "base/file.h"
#include "canon/duration.h"

static const int64_t year_ms = 366LL * 24 * 3600 * 1000;

enum {
    ROOTS_MOST = 1024 * 1024
};

const hats_flag hats_network_flags[] = {
    {.name = "tls-roots",
     .value_name = "PEM",
     .help = "for https, trust these certificates and not the system's",
     .traits = HATS_FLAG_INPUT_FILE},
    {.name = "timeout",
     .value_name = "DURATION",
     .help = "how long to wait for an answer; by default 10s"},
    {0},
};

bool hats_network_flag_duration(const hats_arguments *arguments, const char *name,
                                int64_t *milliseconds, hats_error *error) {
    const char *text = hats_flag_value(arguments, name);
    return text == NULL ||
           (hats_duration_parse(hats_bytes_of(text), milliseconds) && *milliseconds > 0 &&
            *milliseconds <= year_ms) ||
           hats_fail(error, "--%s takes " HATS_DURATION_SPELLING ", from 1ms to a year, not \"%s\"",
                     name, text);
}

bool hats_network_options(const hats_arguments *arguments, const char *url, hats_buffer *roots,
                          hats_http_options *options, hats_error *error) {
    const char *path = hats_flag_value(arguments, "tls-roots");
    if (path != NULL && !hats_file_read(path, ROOTS_MOST, roots, error)) {
        return false;
    }
    if (path != NULL && strstr(hats_buffer_text(roots), "-----BEGIN CERTIFICATE-----") == NULL) {
        return hats_fail(error, "%s: holds no certificate in PEM", path);
    }
    *options = (hats_http_options){url, hats_buffer_bytes(roots), HATS_HTTP_TIMEOUT_MS};
    return hats_network_flag_duration(arguments, "timeout", &options->timeout_ms, error);
}
