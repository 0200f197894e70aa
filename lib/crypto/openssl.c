#include "crypto/openssl.h"

#include <openssl/crypto.h>
#include <openssl/provider.h>
#include <pthread.h>

/* The provider is loaded by name, since OpenSSL's fallback would not report a failure. */
static OSSL_LIB_CTX *new_context(void) {
    if (hats_openssl_prepare_program != NULL && !hats_openssl_prepare_program()) {
        return NULL;
    }
    OSSL_LIB_CTX *context = OSSL_LIB_CTX_new();
    if (context != NULL && OSSL_PROVIDER_load(context, "default") == NULL) {
        OSSL_LIB_CTX_free(context);
        return NULL;
    }
    return context;
}

OSSL_LIB_CTX *hats_openssl_context(hats_error *error) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static OSSL_LIB_CTX *shared;
    pthread_mutex_lock(&lock);
    if (shared == NULL) {
        shared = new_context();
    }
    OSSL_LIB_CTX *context = shared;
    pthread_mutex_unlock(&lock);
    if (context == NULL) {
        (void)hats_fault(error, "OpenSSL could not start");
    }
    return context;
}

bool hats_openssl_has_post_quantum(void) {
    /* The headers count too: code for these algorithms is left out of a build with older ones. */
    const uint64_t first_with_both = 0x30500000;
    return OPENSSL_VERSION_NUMBER >= first_with_both && OpenSSL_version_num() >= first_with_both;
}

const char *hats_openssl_version(void) {
    return OpenSSL_version(OPENSSL_VERSION);
}
