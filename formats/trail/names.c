#include "trail/names.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>

hats_trail_file_name hats_trail_file(uint64_t number, const char *suffix) {
    hats_trail_file_name name;
    (void)snprintf(name.text, sizeof name.text, "%010" PRIu64 "%s", number, suffix);
    return name;
}

bool hats_trail_file_number(const char *name, const char *suffix, uint64_t *number) {
    hats_bytes rest = hats_bytes_of(name);
    const hats_bytes digits = hats_take_digits(&rest);
    return digits.size == 10 && hats_bytes_is(rest, suffix) &&
           hats_number_parse(digits, UINT64_MAX, number);
}
