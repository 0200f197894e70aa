#include "names.h"

#include "base/number.h"

#include <stdio.h>

enum {
    DIGITS_OF_A_DATE = 6
};

const char *hats_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

size_t hats_name_unpacked_size(const char *path) {
    static const char *const endings[] = {".gz", ".zst", ".zstd", ".xz", ".bz2", ".lz4", ".zip"};
    const char *name = hats_name_of(path);
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot != NULL && dot != name && i < HATS_COUNT(endings); i++) {
        if (strcmp(dot, endings[i]) == 0) {
            return (size_t)(dot - path);
        }
    }
    return strlen(path);
}

static bool is_separator(char c) {
    return c == '.' || c == '-' || c == '_';
}

/* "worker-1" is more often a log of its own than a rotated "worker", so only a dot may stand before
 * a short number. */
static bool is_number_or_date(const char *ending, size_t size) {
    /* logrotate moves a log aside like this if the program made it again before logrotate could. */
    const size_t backup = strlen(".backup");
    if (size > backup && memcmp(ending + size - backup, ".backup", backup) == 0) {
        size -= backup;
    }
    if (size < 2 || !is_separator(ending[0]) || !hats_ascii_is_digit((uint8_t)ending[1])) {
        return false;
    }
    size_t digits = 0;
    for (size_t i = 1; i < size; i++) {
        if (hats_ascii_is_digit((uint8_t)ending[i])) {
            digits++;
        } else if (strchr("._-:TZ", ending[i]) == NULL) {
            return false;
        }
    }
    return ending[0] == '.' || digits >= DIGITS_OF_A_DATE;
}

/* A name keeps at least its first byte. */
static size_t first_cut_after(const char *path, size_t after) {
    const size_t start = (size_t)(hats_name_of(path) - path);
    return (after > start ? after : start) + 1;
}

size_t hats_name_next_base(const char *path, size_t after) {
    const size_t end = hats_name_unpacked_size(path);
    for (size_t cut = first_cut_after(path, after); cut < end; cut++) {
        if (is_number_or_date(path + cut, end - cut)) {
            return cut;
        }
    }
    return end > after && path[end] != '\0' ? end : 0;
}

size_t hats_name_root_size(const char *path) {
    const size_t size = hats_name_next_base(path, 0);
    return size > 0 ? size : strlen(path);
}

/* Each separator gives two guesses: what stands before it, and that with the name's extension. The
 * cursor is twice the separator's place, plus 1 after the first of them. */
bool hats_name_next_guess(const char *path, size_t *cursor, char guess[PATH_MAX]) {
    const size_t end = hats_name_unpacked_size(path);
    const char *dot = memrchr(path, '.', end);
    const size_t extension = dot != NULL ? (size_t)(dot - path) : 0;
    size_t cut = *cursor / 2;
    if (*cursor % 2 == 1 && extension > cut) {
        (void)snprintf(guess, PATH_MAX, "%.*s%.*s", (int)cut, path, (int)(end - extension), dot);
        *cursor = 2 * cut;
        return true;
    }
    for (cut = first_cut_after(path, cut); cut < end; cut++) {
        if (is_separator(path[cut])) {
            (void)snprintf(guess, PATH_MAX, "%.*s", (int)cut, path);
            *cursor = 2 * cut + 1;
            return true;
        }
    }
    return false;
}

bool hats_name_is_numbered_within(const char *path, const char *base) {
    const char *extension = strrchr(hats_name_of(base), '.');
    const size_t size = hats_name_root_size(path);
    if (extension == NULL || size <= strlen(base)) {
        return false;
    }
    const size_t stem = (size_t)(extension - base);
    const size_t inserted = size - strlen(base);
    return memcmp(path, base, stem) == 0 && is_number_or_date(path + stem, inserted) &&
           memcmp(path + stem + inserted, extension, strlen(extension)) == 0;
}

static bool is_month(uint64_t number) {
    return number % 100 >= 1 && number % 100 <= 12;
}

bool hats_name_has_process_id(const char *path, size_t base_size) {
    static const uint64_t highest = 4194304;
    const size_t end = hats_name_unpacked_size(path);
    uint64_t number = 0;
    if (base_size >= end || path[base_size] != '.' || path[base_size + 1] == '0' ||
        !hats_number_parse((hats_bytes){(const uint8_t *)path + base_size + 1, end - base_size - 1},
                           highest, &number)) {
        return false;
    }
    const bool is_year_and_month = number / 10000 == 20 && is_month(number);
    const bool is_day =
        number >= 100000 && number <= 999999 && is_month(number / 100) && number % 100 <= 31;
    return number > HATS_MAX_GENERATION && !is_year_and_month && !is_day;
}

uint32_t hats_name_generation(const char *path, const char *source, size_t *stem_size) {
    const char *name = hats_name_of(path);
    const char *base = hats_name_of(source);
    const size_t size = hats_name_unpacked_size(name);
    const size_t base_size = strlen(base);
    const char *extension = strrchr(base, '.');
    const size_t cuts[] = {base_size, extension != NULL ? (size_t)(extension - base) : base_size};
    for (size_t i = 0; i < HATS_COUNT(cuts) && size > base_size + 1; i++) {
        const size_t cut = cuts[i];
        const hats_bytes digits = {(const uint8_t *)name + cut + 1, size - base_size - 1};
        uint64_t number = 0;
        if (memcmp(name, base, cut) == 0 && name[cut] == '.' &&
            memcmp(digits.data + digits.size, base + cut, base_size - cut) == 0 &&
            hats_number_parse(digits, HATS_MAX_GENERATION, &number)) {
            *stem_size = (size_t)(name - path) + cut + 1;
            return (uint32_t)number;
        }
    }
    return 0;
}

bool hats_name_is_of_empty_archive(const char *path, uint64_t size) {
    static const struct {
        const char *ending;
        uint64_t size;
    } empty[] = {{".xz", 32}, {".bz2", 14}, {".lz4", 15}};
    for (size_t i = 0; i < HATS_COUNT(empty); i++) {
        if (strcmp(path + hats_name_unpacked_size(path), empty[i].ending) == 0) {
            return size <= empty[i].size;
        }
    }
    return false;
}

static hats_bytes unpacked_name(const char *path) {
    const char *name = hats_name_of(path);
    return (hats_bytes){(const uint8_t *)name, hats_name_unpacked_size(name)};
}

/* The next byte, with a run of digits as one '0', or 0 at the end. */
static uint8_t take_shape(hats_bytes *name) {
    hats_bytes taken;
    if (!hats_take(name, 1, &taken)) {
        return 0;
    }
    if (!hats_ascii_is_digit(taken.data[0])) {
        return taken.data[0];
    }
    while (hats_take_one_of(name, "0123456789") != 0) {
    }
    return '0';
}

bool hats_names_have_one_shape(const char *path, const char *other) {
    hats_bytes a = unpacked_name(path);
    hats_bytes b = unpacked_name(other);
    while (a.size > 0 || b.size > 0) {
        if (take_shape(&a) != take_shape(&b)) {
            return false;
        }
    }
    return true;
}

hats_name_age hats_name_age_of(const char *path, size_t base_size) {
    const size_t end = hats_name_unpacked_size(path);
    if (base_size >= end) {
        return (hats_name_age){path[end] == '\0' ? HATS_NAME_CURRENT : HATS_NAME_OTHER, {NULL, 0}};
    }
    const hats_bytes ending = {(const uint8_t *)path + base_size + 1, end - base_size - 1};
    return (hats_name_age){ending.size < DIGITS_OF_A_DATE ? HATS_NAME_NUMBERED : HATS_NAME_DATED,
                           ending};
}

int hats_name_age_compare(hats_name_age a, hats_name_age b) {
    if (a.sort != b.sort) {
        return a.sort < b.sort ? -1 : 1;
    }
    if (a.sort != HATS_NAME_NUMBERED) {
        return hats_bytes_compare(a.ending, b.ending);
    }
    /* The higher number is the older. */
    if (a.ending.size != b.ending.size) {
        return a.ending.size > b.ending.size ? -1 : 1;
    }
    return hats_bytes_compare(b.ending, a.ending);
}
