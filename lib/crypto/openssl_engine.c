#include "crypto/openssl_engine.h"

#include "crypto/openssl.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>

static void free_context(void *context) {
    EVP_PKEY_CTX_free(context);
}

void hats_openssl_engine_free(hats_openssl_engine *engine) {
    hats_key_cache_free(&engine->contexts, free_context);
    EVP_SIGNATURE_free(engine->algorithm);
    engine->algorithm = NULL;
}

#if OPENSSL_VERSION_NUMBER >= 0x30500000

/* Every string of the right length is a key of these families, so NULL is OpenSSL's failure. */
static EVP_PKEY_CTX *context_for(hats_openssl_engine *engine, const char *name, hats_bytes key) {
    hats_key_slot *slot = hats_key_cache_find(&engine->contexts, key);
    if (slot == NULL) {
        return NULL;
    }
    if (!slot->is_ready) {
        EVP_PKEY *imported =
            EVP_PKEY_new_raw_public_key_ex(engine->library, name, NULL, key.data, key.size);
        free_context(slot->value);
        slot->value =
            imported != NULL ? EVP_PKEY_CTX_new_from_pkey(engine->library, imported, NULL) : NULL;
        slot->is_ready = slot->value != NULL;
        EVP_PKEY_free(imported);
    }
    return slot->value;
}

/* 1 if the signature holds, 0 if it does not or if memory ran out, and otherwise negative. */
static int ask(EVP_SIGNATURE *algorithm, EVP_PKEY_CTX *context, const hats_signature_check *check) {
    uint8_t nothing = 0; /* OpenSSL gives NULL other meanings than "empty" */
    void *text = check->context.size > 0 ? (void *)check->context.data : &nothing;
    const uint8_t *message = check->message.size > 0 ? check->message.data : &nothing;
    const OSSL_PARAM parameters[] = {
        OSSL_PARAM_octet_string(OSSL_SIGNATURE_PARAM_CONTEXT_STRING, text, check->context.size),
        OSSL_PARAM_END,
    };
    if (EVP_PKEY_verify_message_init(context, algorithm, parameters) != 1) {
        return -1;
    }
    return EVP_PKEY_verify(context, check->signature.data, check->signature.size, message,
                           check->message.size);
}

/* Empties the thread's error queue. */
static bool memory_ran_out(void) {
    bool ran_out = false;
    for (unsigned long code = ERR_get_error(); code != 0; code = ERR_get_error()) {
        ran_out = ran_out || ERR_GET_REASON(code) == ERR_R_MALLOC_FAILURE;
    }
    return ran_out;
}

bool hats_openssl_engine_verify(hats_openssl_engine *engine, const char *name,
                                const hats_signature_check *check, bool *holds, hats_error *error) {
    ERR_clear_error();
    if (engine->algorithm == NULL) {
        engine->library = hats_openssl_context(error);
        if (engine->library == NULL) {
            return false;
        }
        engine->algorithm = EVP_SIGNATURE_fetch(engine->library, name, NULL);
    }
    EVP_PKEY_CTX *context =
        engine->algorithm != NULL ? context_for(engine, name, check->key) : NULL;
    const int answer = context != NULL ? ask(engine->algorithm, context, check) : -1;
    *holds = answer == 1;
    if (answer != 1 && memory_ran_out()) {
        return hats_out_of_memory(error);
    }
    return answer >= 0 ||
           hats_fault(error, "%s could not check a signature of %s", hats_openssl_version(), name);
}

#else

bool hats_openssl_engine_verify(hats_openssl_engine *engine, const char *name,
                                const hats_signature_check *check, bool *holds, hats_error *error) {
    (void)engine;
    (void)check;
    *holds = false;
    return hats_fault(error, "%s has no %s", hats_openssl_version(), name);
}

#endif
