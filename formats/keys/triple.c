#include "base/hex.h"
#include "keys/file.h"

void hats_triple_format(hats_buffer *out, const hats_bytes parts[HATS_FAMILY_COUNT],
                        int32_t indent) {
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        hats_buffer_printf(out, "%s\n%*s\"%s\": \"%s:", i == 0 ? "{" : ",", indent + 2, "",
                           hats_families[i].member, hats_families[i].name);
        hats_hex_append(out, parts[i].data, parts[i].size);
        hats_buffer_append_byte(out, '"');
    }
    hats_buffer_printf(out, "\n%*s}", indent, "");
}

void hats_public_key_format(hats_buffer *out, const hats_public_key *key, int32_t indent) {
    hats_bytes parts[HATS_FAMILY_COUNT];
    for (size_t i = 0; i < HATS_FAMILY_COUNT; i++) {
        parts[i] =
            (hats_bytes){key->bytes + hats_families[i].key_offset, hats_families[i].key_size};
    }
    hats_triple_format(out, parts, indent);
}
