/* A program with an OpenSSL configuration of its own, which embeds both of our libraries.
 *
 * usage: openssl_embedder STEP...
 *   show      prints the state of the program's own library context
 *   fips      turns FIPS mode on in that context
 *   seal      seals one line into `bundle` with `acme.key`, whose passphrase is $PASSPHRASE
 *   builtin, openssl or both      verifies `bundle` with that code */
#include <hats/hats.h>
#include <hats/producer.h>

#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int64_t noon = 1778846400000;

static bool show(void) {
    EVP_MD *digest = EVP_MD_fetch(NULL, "SHA256", NULL);
    printf("fips=%d base=%d default=%d sha256=%d\n", EVP_default_properties_is_fips_enabled(NULL),
           OSSL_PROVIDER_available(NULL, "base"), OSSL_PROVIDER_available(NULL, "default"),
           digest != NULL);
    EVP_MD_free(digest);
    return true;
}

static bool seal(void) {
    hats_producer_error error;
    hats_secret_key *key = hats_producer_key_open("acme.key", getenv("PASSPHRASE"), &error);
    const hats_producer_options options = {
        .size = sizeof options,
        .flags = HATS_PRODUCER_REPLACE | HATS_PRODUCER_FIXED_TIME,
        .key = key,
        .time = noon,
        .tenant = "acme",
    };
    hats_producer *producer = key != NULL ? hats_producer_open("bundle", &options, &error) : NULL;
    const bool ok = producer != NULL && hats_producer_add(producer, "one\n", 4, &error) &&
                    hats_producer_seal(producer, NULL, &error);
    hats_producer_close(producer);
    hats_producer_key_close(key);
    puts(ok ? "sealed" : error.message);
    return ok;
}

static bool verify(const char *engine) {
    hats_problem problem;
    hats_pipeline *pipeline = hats_pipeline_load("default", &problem);
    hats_input *input = pipeline != NULL ? hats_input_open("bundle", &problem) : NULL;
    const hats_argument argument = {"crypto", engine};
    const hats_request request = {
        .size = sizeof request,
        .flags = HATS_RUN_TRUST_OPTIONAL,
        .logical_time = noon,
        .arguments = &argument,
        .argument_count = 1,
    };
    hats_result *result =
        input != NULL ? hats_run(pipeline, input, &request) : hats_result_of_problem(&problem);
    const uint32_t status = hats_result_status(result);
    puts(hats_status_name(status));
    hats_result_free(result);
    hats_input_close(input);
    hats_pipeline_free(pipeline);
    return status != HATS_STATUS_ERROR;
}

static bool run(const char *step) {
    if (strcmp(step, "show") == 0) {
        return show();
    }
    if (strcmp(step, "fips") == 0) {
        return EVP_default_properties_enable_fips(NULL, 1) == 1;
    }
    return strcmp(step, "seal") == 0 ? seal() : verify(step);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (!run(argv[i])) {
            return 1;
        }
    }
    return 0;
}
