/* OpenSSL's decoder takes padding in the middle of its input, which Matrix refuses. */
#include "base64.h"

bool hats_base64_append_decoded(hats_buffer *out, hats_bytes text) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (hats_bytes group; hats_take(&text, 4, &group);) {
        size_t digits = 4;
        while (text.size == 0 && digits > 2 && group.data[digits - 1] == '=') {
            digits--;
        }
        uint64_t bits = 0;
        for (size_t i = 0; i < digits; i++) {
            const char *found = memchr(alphabet, group.data[i], sizeof alphabet - 1);
            if (found == NULL) {
                return false;
            }
            bits |= (uint64_t)(found - alphabet) << (18 - 6 * i);
        }
        uint8_t bytes[3];
        hats_store_be(bytes, bits, sizeof bytes);
        hats_buffer_append(out, bytes, digits - 1);
    }
    return text.size == 0;
}
