#include "panel.h"

#include "crypto/openssl.h"
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

static void add(panel *p, const char *name, hats_backend backend, hats_engine engine) {
    hats_error error;
    p->names[p->count] = name;
    p->verifiers[p->count] = hats_verifier_on(backend, engine, &error);
    REQUIRE(p->verifiers[p->count++] != NULL);
}

panel panel_open(bool with_references) {
    panel p = {0};
    named_backend backends[MAX_BACKENDS];
    const size_t count = list_backends(backends);
    for (size_t i = with_references ? 0 : 1; i < count; i++) {
        add(&p, backends[i].name, backends[i].code, HATS_ENGINE_BUILTIN);
    }
    if (with_references && hats_openssl_has_post_quantum()) {
        add(&p, "OpenSSL", backends[0].code, HATS_ENGINE_OPENSSL);
    }
    return p;
}

void panel_close(panel *p) {
    for (size_t i = 0; i < p->count; i++) {
        hats_verifier_free(p->verifiers[i]);
    }
}

void panel_expect(const panel *p, hats_signature_check *checks, const bool *expected,
                  size_t count) {
    for (size_t v = 0; v < p->count; v++) {
        for (size_t i = 0; i < count; i++) {
            checks[i].holds = !expected[i];
        }
        hats_error error;
        REQUIRE(hats_verify_batch(p->verifiers[v], checks, count, &error));
        for (size_t i = 0; i < count; i++) {
            if (checks[i].holds != expected[i]) {
                printf("%s is wrong on check %zu of %zu, of family %d\n", p->names[v], i, count,
                       (int)checks[i].family);
            }
            REQUIRE(checks[i].holds == expected[i]);
        }
    }
}

void panel_expect_one(const panel *p, hats_signature_check check, bool expected) {
    hats_bytes *parts[] = {&check.key, &check.message, &check.context, &check.signature};
    uint8_t *copies[HATS_COUNT(parts)] = {NULL};
    for (size_t i = 0; i < HATS_COUNT(parts); i++) {
        if (parts[i]->size > 0) {
            copies[i] = malloc(parts[i]->size);
            REQUIRE(copies[i] != NULL);
            memcpy(copies[i], parts[i]->data, parts[i]->size);
        }
        parts[i]->data = copies[i];
    }
    panel_expect(p, &check, &expected, 1);
    for (size_t i = 0; i < HATS_COUNT(parts); i++) {
        free(copies[i]);
    }
}
