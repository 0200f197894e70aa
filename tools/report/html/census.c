#include "census.h"

void hats_census_add(hats_census *census, hats_bytes text, uint64_t times) {
    size_t at = 0;
    while (at < census->row_count &&
           !hats_bytes_equal(hats_buffer_bytes(&census->rows[at].text), text)) {
        at++;
    }
    if (at == HATS_CENSUS_ROWS) {
        census->left_out += times;
        return;
    }
    if (at == census->row_count) {
        hats_buffer_append(&census->rows[at].text, text.data, text.size);
        census->failed |= census->rows[at].text.failed;
        census->row_count++;
    }
    census->rows[at].count += times;
}

void hats_census_free(hats_census *census) {
    for (size_t i = 0; i < census->row_count; i++) {
        hats_buffer_free(&census->rows[i].text);
    }
}
