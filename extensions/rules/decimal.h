/* JSON numbers, compared exactly. */
#ifndef HATS_RULES_DECIMAL_H
#define HATS_RULES_DECIMAL_H

#include "base/bytes.h"

enum {
    HATS_DECIMAL_MAX_EXPONENT = 1000000000
};

/* The value is sign * 0.digits * 10^exponent. */
typedef struct {
    int32_t sign;      /* -1, 0 or 1 */
    hats_bytes digits; /* from the first that is not 0; the decimal point may lie among them */
    int64_t exponent;  /* exact up to far beyond HATS_DECIMAL_MAX_EXPONENT, and then held there */
} hats_decimal;

/* Takes JSON's spelling, and leading zeros. The result points into `text`. */
HATS_MUST_USE bool hats_decimal_parse(hats_bytes text, hats_decimal *number);

/* -1, 0 or 1. Exact if one of the two exponents is within HATS_DECIMAL_MAX_EXPONENT of zero. */
int32_t hats_decimal_compare(const hats_decimal *a, const hats_decimal *b);

#endif
