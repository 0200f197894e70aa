#include "canon/duration.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const char *name;
    uint64_t milliseconds;
} time_unit;

bool hats_duration_parse(hats_bytes text, int64_t *milliseconds) {
    static const time_unit units[] = {{"ms", 1},      {"s", 1000},    {"m", 60000},
                                      {"min", 60000}, {"h", 3600000}, {"d", 86400000}};
    const hats_bytes digits = hats_take_digits(&text);
    (void)hats_take_one_of(&text, " ");
    for (size_t i = 0; digits.size <= 18 && i < HATS_COUNT(units); i++) {
        uint64_t amount = 0;
        if (hats_bytes_is(text, units[i].name) &&
            hats_number_parse(digits, INT64_MAX / units[i].milliseconds, &amount)) {
            *milliseconds = (int64_t)(amount * units[i].milliseconds);
            return true;
        }
    }
    return false;
}

hats_duration_text hats_duration_format(int64_t milliseconds) {
    static const time_unit units[] = {{"d", 86400000}, {"h", 3600000}, {"min", 60000}};
    /* The longest is "-106751991166 d 23 h 59 min 59.999 s". */
    hats_duration_text out = {{0}};
    size_t size = 0;
    uint64_t left = (uint64_t)milliseconds;
    if (milliseconds < 0) {
        out.text[size++] = '-';
        left = 0 - left;
    }
    for (size_t i = 0; i < HATS_COUNT(units); i++) {
        if (left >= units[i].milliseconds) {
            size += (size_t)snprintf(out.text + size, sizeof out.text - size, "%" PRIu64 " %s ",
                                     left / units[i].milliseconds, units[i].name);
            left %= units[i].milliseconds;
        }
    }
    if (left == 0 && size > 0) {
        out.text[size - 1] = '\0';
        return out;
    }
    size += (size_t)snprintf(out.text + size, sizeof out.text - size, "%" PRIu64 ".%03" PRIu64,
                             left / 1000, left % 1000);
    while (out.text[size - 1] == '0') {
        size--;
    }
    size -= out.text[size - 1] == '.';
    memcpy(out.text + size, " s", sizeof " s");
    return out;
}
