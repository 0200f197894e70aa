#include "trail/fields.h"

enum {
    LONGEST_FALCON = 1024
};

bool hats_trail_take_text(hats_bytes *cursor, hats_bytes *text) {
    uint64_t size = 0;
    return hats_take_le(cursor, 4, &size) && hats_take(cursor, (size_t)size, text);
}

bool hats_trail_take_signatures(hats_bytes *cursor, hats_bytes signatures[HATS_FAMILY_COUNT]) {
    hats_bytes *falcon = &signatures[HATS_FALCON_512];
    return hats_take(cursor, HATS_ML_DSA_SIGNATURE_SIZE, &signatures[HATS_ML_DSA_65]) &&
           hats_trail_take_text(cursor, falcon) && falcon->size >= 1 &&
           falcon->size <= LONGEST_FALCON &&
           hats_take(cursor, HATS_SLH_DSA_SIGNATURE_SIZE, &signatures[HATS_SLH_DSA_128F]);
}

void hats_trail_append_signatures(hats_buffer *out,
                                  const hats_bytes signatures[HATS_FAMILY_COUNT]) {
    for (size_t family = 0; family < HATS_FAMILY_COUNT; family++) {
        if (family == HATS_FALCON_512) {
            hats_buffer_append_le(out, signatures[family].size, 4);
        }
        hats_buffer_append(out, signatures[family].data, signatures[family].size);
    }
}
