/* Signs for tests/support/trails.py, with a key that lasts as long as the process. It writes the
 * public key, and then for each 32 bytes that it reads the three signatures, as a trail has them.
 */
#include "keys/keys.h"
#include "trail/fields.h"

#include <stdio.h>

static bool send_all(const void *data, size_t size) {
    return fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0;
}

static bool sign(const hats_secret_key *key, hats_bytes message, hats_error *error) {
    hats_triple_signature triple;
    hats_bytes parts[HATS_FAMILY_COUNT];
    hats_buffer out = {0};
    if (!hats_secret_key_sign(key, message, &triple, error)) {
        return false;
    }
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        parts[family] = hats_triple_signature_part(&triple, (hats_family)family);
    }
    hats_trail_append_signatures(&out, parts);
    const bool ok = !out.failed && send_all(out.data, out.size);
    hats_buffer_free(&out);
    return ok;
}

int main(void) {
    hats_error error;
    uint8_t hash[HATS_HASH_SIZE];
    hats_secret_key *key = hats_secret_key_generate(&error);
    bool ok = key != NULL && send_all(hats_secret_key_public(key)->bytes, HATS_PUBLIC_KEY_SIZE);
    while (ok && fread(hash, 1, sizeof hash, stdin) == sizeof hash) {
        ok = sign(key, (hats_bytes){hash, sizeof hash}, &error);
    }
    hats_secret_key_free(key);
    return ok ? 0 : 1;
}
