/* UUIDs in their 8-4-4-4-12 spelling, as 16 bytes in the order written. */
#ifndef HATS_CANON_UUID_H
#define HATS_CANON_UUID_H

#include "base/bytes.h"

enum {
    HATS_UUID_SIZE = 16
};

/* Digits of either case. */
HATS_MUST_USE bool hats_uuid_parse(hats_bytes text, uint8_t uuid[HATS_UUID_SIZE]);

/* In lower case, for use within one expression: hats_uuid_format(id).text */
typedef struct {
    char text[37];
} hats_uuid_text;

hats_uuid_text hats_uuid_format(const uint8_t uuid[HATS_UUID_SIZE]);

#endif
