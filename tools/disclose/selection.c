#include "selection.h"

#include "base/buffer.h"
#include "base/escape.h"
#include "base/number.h"

#include <stdlib.h>

/* 0 if there is no number, or it is absurd. */
static uint64_t take_number(hats_bytes *rest) {
    uint64_t number = 0;
    while (hats_take_one_of(rest, " ") != 0) {
    }
    const bool is_number = hats_take_number(rest, UINT64_MAX / 100 - 1, &number);
    while (hats_take_one_of(rest, " ") != 0) {
    }
    return is_number ? number : 0;
}

static int compare_ranges(const void *left, const void *right) {
    const hats_line_range *a = left;
    const hats_line_range *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

bool hats_selection_add(hats_selection *selection, const char *text, hats_error *error) {
    hats_bytes rest = hats_bytes_of(text);
    do {
        hats_line_range range;
        range.first = range.last = take_number(&rest);
        if (hats_take_one_of(&rest, "-") != 0) {
            range.last = rest.size == 0 || rest.data[0] == ',' ? UINT64_MAX : take_number(&rest);
        }
        if (range.first == 0 || range.last < range.first ||
            (rest.size > 0 && rest.data[0] != ',')) {
            return hats_fail(error,
                             "\"%s\" is not a list of line numbers from 1, such as 10-20,77,100-",
                             hats_excerpt(hats_bytes_of(text)).text);
        }
        hats_line_range *ranges = hats_grow(selection->ranges, &selection->capacity,
                                            selection->count + 1, sizeof *ranges);
        if (ranges == NULL) {
            return hats_out_of_memory(error);
        }
        selection->ranges = ranges;
        ranges[selection->count++] = range;
        const uint64_t written = range.last != UINT64_MAX ? range.last : range.first;
        selection->highest = written > selection->highest ? written : selection->highest;
    } while (hats_take_one_of(&rest, ",") != 0);
    qsort(selection->ranges, selection->count, sizeof *selection->ranges, compare_ranges);
    return true;
}

bool hats_selection_has(hats_selection *selection, uint64_t line) {
    while (selection->passed < selection->count &&
           selection->ranges[selection->passed].last < line) {
        selection->passed++;
    }
    return selection->passed < selection->count &&
           selection->ranges[selection->passed].first <= line;
}
