#include "canon/uuid.h"

#include "base/hex.h"

static const size_t group_sizes[] = {4, 2, 2, 2, 6};

bool hats_uuid_parse(hats_bytes text, uint8_t uuid[HATS_UUID_SIZE]) {
    size_t done = 0;
    for (size_t i = 0; i < HATS_COUNT(group_sizes); done += group_sizes[i++]) {
        hats_bytes digits;
        if ((i > 0 && !hats_take_one_of(&text, "-")) ||
            !hats_take(&text, 2 * group_sizes[i], &digits) ||
            !hats_hex_decode(digits, uuid + done, group_sizes[i])) {
            return false;
        }
    }
    return text.size == 0;
}

hats_uuid_text hats_uuid_format(const uint8_t uuid[HATS_UUID_SIZE]) {
    hats_uuid_text out;
    size_t done = 0;
    for (size_t i = 0; i < HATS_COUNT(group_sizes); done += group_sizes[i++]) {
        if (i > 0) {
            out.text[2 * done + i - 1] = '-';
        }
        hats_hex_encode(uuid + done, group_sizes[i], out.text + 2 * done + i);
    }
    return out;
}
