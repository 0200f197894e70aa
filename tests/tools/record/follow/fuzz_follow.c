/* The input is a stream's mark, and is also a pattern and a path on a line each. */
#include "base/take.h"
#include "fuzz.h"
#include "tools/record/follow/marks.h"
#include "tools/record/follow/names.h"
#include "tools/record/follow/patterns.h"

#include <stdio.h>
#include <stdlib.h>

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static void try_mark(hats_bytes value) {
    hats_buffer key = {0};
    hats_buffer again = {0};
    const hats_writer_mark stored = {hats_stream_mark_write(&(hats_stream_mark){0}, &key).key,
                                     value};
    hats_stream_mark mark;
    if (hats_stream_mark_read(stored, &mark)) {
        require(hats_bytes_equal(hats_stream_mark_write(&mark, &again).value, value));
    }
    hats_buffer_free(&key);
    hats_buffer_free(&again);
}

static void try_name(const char *path) {
    const size_t size = strlen(path);
    for (size_t base = 0, next = 0; (next = hats_name_next_base(path, base)) > 0; base = next) {
        require(next > base && next < size);
        const hats_name_age age = hats_name_age_of(path, next);
        require(hats_name_age_compare(age, age) == 0 && age.sort != HATS_NAME_CURRENT);
        (void)hats_name_has_process_id(path, next);
    }
    char guess[PATH_MAX];
    for (size_t cursor = 0; hats_name_next_guess(path, &cursor, guess);) {
        require(strlen(guess) < size && !hats_name_is_numbered_within(guess, path));
        (void)hats_name_is_numbered_within(path, guess);
        size_t stem = 0;
        require(hats_name_generation(path, guess, &stem) <= HATS_MAX_GENERATION && stem < size);
    }
    require(hats_names_have_one_shape(path, path));
}

static void try_pattern(const char *pattern, const char *path) {
    hats_pattern_node root = {0};
    hats_buffer absolute = {0};
    hats_error error;
    if (hats_patterns_add(&root, pattern, &absolute, &error)) {
        hats_pattern_place place = {0};
        hats_place_of_path(&place, &root, path);
        const bool concerns = hats_place_concerns(&place, hats_name_of(path));
        require(concerns || !hats_place_matches(&place, hats_name_of(path)));
        hats_place_free(&place);
    }
    hats_patterns_free(&root);
    hats_buffer_free(&absolute);
}

static void copy_text(hats_bytes bytes, char text[NAME_MAX]) {
    const size_t size = bytes.size < NAME_MAX ? bytes.size : NAME_MAX - 1;
    memcpy(text, bytes.data, size);
    text[size] = '\0';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hats_bytes rest = {data, size};
    try_mark(rest);
    hats_bytes line;
    if (hats_take_until(&rest, '\n', &line)) {
        char pattern[NAME_MAX];
        char path[NAME_MAX];
        copy_text(line, pattern);
        copy_text(rest, path);
        try_name(path);
        try_pattern(pattern, path);
    }
    return 0;
}
