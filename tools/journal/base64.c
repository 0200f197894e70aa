#include "base64.h"

#include <openssl/evp.h>

static int group_size(size_t left) {
    return left < 3 ? (int)left : 3;
}

void hats_base64_append(hats_buffer *out, hats_bytes data) {
    for (size_t done = 0; done < data.size; done += 3) {
        uint8_t digits[5];
        EVP_EncodeBlock(digits, data.data + done, group_size(data.size - done));
        hats_buffer_append(out, digits, 4);
    }
}

size_t hats_base64_size(hats_bytes text) {
    size_t size = text.size / 4 * 3;
    for (size_t i = 1; i <= 2 && size > 0 && text.data[text.size - i] == '='; i++) {
        size--;
    }
    return size;
}

/* OpenSSL's decoder forgives white space and stray bits, so each group is encoded again. */
bool hats_base64_decode(hats_bytes text, uint8_t *out, size_t size) {
    for (size_t done = 0; done < size; done += 3) {
        const int count = group_size(size - done);
        hats_bytes digits;
        uint8_t group[3] = {0};
        uint8_t again[5];
        if (!hats_take(&text, 4, &digits) || EVP_DecodeBlock(group, digits.data, 4) < 0 ||
            EVP_EncodeBlock(again, group, count) != 4 || memcmp(again, digits.data, 4) != 0) {
            return false;
        }
        memcpy(out + done, group, (size_t)count);
    }
    return text.size == 0;
}
