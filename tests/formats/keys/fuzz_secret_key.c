#include "fuzz.h"

#include "crypto/falcon_signer/signer.h"
#include "keys/file.h"

#include <stdlib.h>

static void check_round_trip(const hats_key_file *file) {
    hats_buffer text = {0};
    hats_key_file again;
    hats_error error;
    hats_key_file_format(&text, file);
    if (!hats_key_file_parse(hats_buffer_bytes(&text), &again, &error) ||
        memcmp(again.secret, file->secret, sizeof again.secret) != 0) {
        abort();
    }
    hats_buffer_wipe(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hats_key_file file;
    hats_error error;
    if (hats_key_file_parse((hats_bytes){data, size}, &file, &error)) {
        check_round_trip(&file);
    }
    uint8_t public_key[HATS_FALCON_KEY_SIZE];
    hats_falcon_signer_free(hats_falcon_signer_new((hats_bytes){data, size}, public_key, &error));
    return 0;
}
