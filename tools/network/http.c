#include "http.h"

#include "base/escape.h"
#include "base/size.h"

#include <curl/curl.h>
#include <stdlib.h>

struct hats_http {
    CURL *curl;
    CURLU *url;
    char *name;
    char *path; /* the URL's own */
    hats_buffer body;
    size_t received; /* bytes of the reply so far, with its headers */
    char cause[CURL_ERROR_SIZE];
};

static size_t count_bytes(const char *data, size_t one, size_t size, void *context) {
    hats_http *http = context;
    (void)data;
    (void)one;
    http->received += size;
    return http->received <= HATS_HTTP_MAX_REPLY ? size : 0;
}

static size_t keep_bytes(const char *data, size_t one, size_t size, void *context) {
    hats_http *http = context;
    hats_buffer_append(&http->body, data, size);
    return http->body.failed ? 0 : count_bytes(data, one, size, context);
}

static bool read_url(hats_http *http, const char *url, hats_error *error) {
    const hats_bytes start = {(const uint8_t *)url, strcspn(url, ":")};
    if (!hats_bytes_is_any_case(start, "http") && !hats_bytes_is_any_case(start, "https")) {
        return hats_fail(error, "\"%s\": give an address that starts with http:// or https://",
                         url);
    }
    const CURLUcode code = curl_url_set(http->url, CURLUPART_URL, url, 0);
    if (code != CURLUE_OK) {
        return hats_fail(error, "\"%s\" is not an address: %s", url, curl_url_strerror(code));
    }
    CURLU *bare = curl_url_dup(http->url);
    const bool ok = bare != NULL && curl_url_set(bare, CURLUPART_USER, NULL, 0) == CURLUE_OK &&
                    curl_url_set(bare, CURLUPART_PASSWORD, NULL, 0) == CURLUE_OK &&
                    curl_url_get(bare, CURLUPART_URL, &http->name, 0) == CURLUE_OK &&
                    curl_url_get(bare, CURLUPART_PATH, &http->path, 0) == CURLUE_OK;
    curl_url_cleanup(bare);
    return ok || hats_out_of_memory(error);
}

#define SET(option, value) (curl_easy_setopt(http->curl, CURLOPT_##option, value) == CURLE_OK)

static bool configure(hats_http *http, const hats_http_options *options) {
    struct curl_blob roots = {(void *)options->tls_roots.data, options->tls_roots.size,
                              CURL_BLOB_COPY};
    if (roots.len > 0 && !(SET(CAINFO_BLOB, &roots) && SET(CAPATH, NULL))) {
        return false;
    }
    return SET(PROTOCOLS_STR, "http,https") && SET(FOLLOWLOCATION, 0L) && SET(PROXY, "") &&
           SET(TIMEOUT_MS, (long)options->timeout_ms) && SET(NOSIGNAL, 1L) &&
           SET(USERAGENT, "hats/" HATS_VERSION) && SET(ERRORBUFFER, http->cause) &&
           SET(HEADERFUNCTION, count_bytes) && SET(HEADERDATA, http) &&
           SET(WRITEFUNCTION, keep_bytes) && SET(WRITEDATA, http);
}

hats_http *hats_http_open(const hats_http_options *options, hats_error *error) {
    hats_http *http = calloc(1, sizeof *http);
    if (http == NULL || (http->curl = curl_easy_init()) == NULL ||
        (http->url = curl_url()) == NULL) {
        (void)hats_out_of_memory(error);
    } else if (read_url(http, options->url, error) &&
               (configure(http, options) ||
                hats_fault(error, "libcurl refused one of our settings"))) {
        return http;
    }
    hats_http_close(http);
    return NULL;
}

void hats_http_close(hats_http *http) {
    if (http != NULL) {
        curl_easy_cleanup(http->curl);
        curl_url_cleanup(http->url);
        curl_free(http->name);
        curl_free(http->path);
        hats_buffer_free(&http->body);
        free(http);
    }
}

const char *hats_http_name(const hats_http *http) {
    return http->name;
}

static bool set_path(hats_http *http, const char *path) {
    hats_buffer whole = {0};
    hats_buffer_append_text(&whole, http->path);
    if (path != NULL) {
        hats_buffer_printf(&whole, "%s%s", http->path[strlen(http->path) - 1] == '/' ? "" : "/",
                           path);
    }
    const bool ok =
        !whole.failed &&
        curl_url_set(http->url, CURLUPART_PATH, hats_buffer_text(&whole), 0) == CURLUE_OK &&
        SET(CURLU, http->url);
    hats_buffer_free(&whole);
    return ok;
}

static CURLcode exchange(hats_http *http, const hats_http_request *request) {
    if (!set_path(http, request->path)) {
        return CURLE_OUT_OF_MEMORY;
    }
    if (request->content_type == NULL) {
        return SET(HTTPGET, 1L) ? curl_easy_perform(http->curl) : CURLE_OUT_OF_MEMORY;
    }
    char type[128];
    (void)snprintf(type, sizeof type, "Content-Type: %s", request->content_type);
    struct curl_slist *headers = curl_slist_append(NULL, type);
    const bool is_set = headers != NULL && SET(HTTPHEADER, headers) &&
                        SET(POSTFIELDSIZE, (long)request->body.size) &&
                        SET(POSTFIELDS, request->body.data);
    const CURLcode code = is_set ? curl_easy_perform(http->curl) : CURLE_OUT_OF_MEMORY;
    (void)SET(HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return code;
}

bool hats_http_send(hats_http *http, const hats_http_request *request, hats_http_reply *reply,
                    hats_error *error) {
    hats_buffer_free(&http->body);
    http->received = 0;
    http->cause[0] = '\0';
    const CURLcode code = exchange(http, request);
    if (code == CURLE_OUT_OF_MEMORY || http->body.failed) {
        return hats_out_of_memory(error);
    }
    if (http->received > HATS_HTTP_MAX_REPLY) {
        return hats_fail(error, "its reply is larger than %s",
                         hats_size_in_words(HATS_HTTP_MAX_REPLY).text);
    }
    long status = 0;
    const char *type = NULL;
    if (code != CURLE_OK ||
        curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &status) != CURLE_OK ||
        curl_easy_getinfo(http->curl, CURLINFO_CONTENT_TYPE, &type) != CURLE_OK) {
        return hats_fail(error, "no answer: %s%s",
                         http->cause[0] != '\0' ? http->cause : curl_easy_strerror(code),
                         code == CURLE_PEER_FAILED_VERIFICATION
                             ? "; if its certificate is from a private authority, give --tls-roots"
                             : "");
    }
    if (status / 100 == 3) {
        return hats_fail(error,
                         "it redirects (HTTP status %ld), and hats follows no redirect; give the "
                         "address that answers",
                         status);
    }
    *reply = (hats_http_reply){
        .status = (uint32_t)status,
        .content_type = {(const uint8_t *)type, type != NULL ? strcspn(type, "; ") : 0},
        .body = hats_buffer_bytes(&http->body),
    };
    return true;
}

bool hats_http_fail_status(const hats_http_reply *reply, hats_error *error) {
    hats_bytes said = reply->body;
    said.size -= said.size > 0 && said.data[said.size - 1] == '\n' ? 1 : 0;
    return hats_fail(error, "it answered with HTTP status %u: \"%s\"", reply->status,
                     hats_excerpt(said).text);
}
