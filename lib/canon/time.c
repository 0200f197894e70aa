#include "canon/time.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DAY_MS = 86400000,
    DAYS_IN_400_YEARS = 146097,
    DAYS_BEFORE_1970 = 719162
};

static const char not_a_time[] = "it is not written like 2026-05-15T14:30:00Z";

static bool is_leap(int64_t year) {
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int64_t days_in_month(int64_t year, int64_t month) {
    static const uint8_t days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && is_leap(year));
}

/* Counted from the first day of the year 1. */
static int64_t days_before_year(int64_t year) {
    const int64_t past = year - 1;
    return past * 365 + past / 4 - past / 100 + past / 400;
}

static bool next_is_digit(hats_bytes cursor) {
    return cursor.size > 0 && hats_ascii_is_digit(cursor.data[0]);
}

static bool take_number(hats_bytes *cursor, size_t size, int64_t *number) {
    hats_bytes digits;
    uint64_t parsed = 0;
    if (!hats_take(cursor, size, &digits) || !hats_number_parse(digits, INT64_MAX, &parsed)) {
        return false;
    }
    *number = (int64_t)parsed;
    return true;
}

static const char *take_date(hats_bytes *cursor, bool any_iso, int64_t *days) {
    int64_t year = 0, month = 0, day = 0;
    if (!take_number(cursor, 4, &year)) {
        return not_a_time;
    }
    const bool is_extended = hats_take_one_of(cursor, "-") != 0;
    if ((!is_extended && !any_iso) || !take_number(cursor, 2, &month) ||
        (is_extended && !hats_take_one_of(cursor, "-")) || !take_number(cursor, 2, &day) ||
        next_is_digit(*cursor)) {
        return not_a_time;
    }
    if (year == 0 || month < 1 || month > 12 || day < 1 || day > days_in_month(year, month)) {
        return "there is no such date";
    }
    *days = days_before_year(year) - DAYS_BEFORE_1970 + day - 1;
    for (int64_t earlier = 1; earlier < month; earlier++) {
        *days += days_in_month(year, earlier);
    }
    return NULL;
}

static const char *take_fraction(hats_bytes *cursor, uint32_t leniency, int64_t *milliseconds) {
    if (!hats_take_one_of(cursor, (leniency & HATS_TIME_ANY_ISO) != 0 ? ".," : ".")) {
        return NULL;
    }
    if (!next_is_digit(*cursor)) {
        return not_a_time;
    }
    hats_bytes all = *cursor;
    const hats_bytes digits = hats_take_digits(&all);
    for (size_t i = 3; i < digits.size && (leniency & HATS_TIME_CUT_FRACTION) == 0; i++) {
        if (digits.data[i] != '0') {
            return "it has digits finer than a millisecond, which no hash covers";
        }
    }
    *milliseconds += (int64_t)hats_take_fraction(cursor, 3);
    return NULL;
}

static const char *take_clock(hats_bytes *cursor, uint32_t leniency, int64_t *milliseconds) {
    const bool any_iso = (leniency & HATS_TIME_ANY_ISO) != 0;
    int64_t hour = 0, minute = 0, second = 0;
    if (!hats_take_one_of(cursor, "Tt ") || !take_number(cursor, 2, &hour)) {
        return not_a_time;
    }
    const bool is_extended = hats_take_one_of(cursor, ":") != 0;
    if ((!is_extended && !any_iso) || !take_number(cursor, 2, &minute)) {
        return not_a_time;
    }
    const bool has_seconds =
        is_extended ? hats_take_one_of(cursor, ":") != 0 : next_is_digit(*cursor);
    if (has_seconds ? !take_number(cursor, 2, &second) : !any_iso) {
        return not_a_time;
    }
    if (hour > 23 || minute > 59 || second > 59) {
        return second == 60 ? "a leap second cannot be told from the second after it"
                            : "there is no such time of day";
    }
    *milliseconds = ((hour * 60 + minute) * 60 + second) * 1000;
    return has_seconds ? take_fraction(cursor, leniency, milliseconds) : NULL;
}

/* `zone` is all that is left of the text. */
static const char *read_zone(hats_bytes zone, bool any_iso, int64_t *offset_minutes) {
    static const char not_a_zone[] = "its time zone is not Z or an offset such as +02:00";
    if (any_iso) {
        hats_take_one_of(&zone, " ");
    }
    if (hats_bytes_is_any_case(zone, "Z") || (any_iso && hats_bytes_is_any_case(zone, "UTC"))) {
        *offset_minutes = 0;
        return NULL;
    }
    int64_t hours = 0, minutes = 0;
    const uint8_t sign = hats_take_one_of(&zone, "+-");
    if (sign == 0 || !take_number(&zone, 2, &hours)) {
        return not_a_zone;
    }
    if (!any_iso || zone.size > 0) {
        if ((!hats_take_one_of(&zone, ":") && !any_iso) || !take_number(&zone, 2, &minutes)) {
            return not_a_zone;
        }
    }
    *offset_minutes = (sign == '-' ? -1 : 1) * (hours * 60 + minutes);
    return zone.size == 0 && hours <= 23 && minutes <= 59 ? NULL : not_a_zone;
}

const char *hats_time_parse(hats_bytes text, uint32_t leniency, int32_t assumed_offset_minutes,
                            int64_t *milliseconds) {
    const bool any_iso = (leniency & HATS_TIME_ANY_ISO) != 0;
    int64_t days = 0, clock = 0, offset_minutes = assumed_offset_minutes;
    const char *wrong = take_date(&text, any_iso, &days);
    if (wrong != NULL) {
        return wrong;
    }
    if (text.size == 0) {
        *milliseconds = days * DAY_MS;
        return (leniency & HATS_TIME_BARE_DATE) != 0 ? NULL : "it is a date with no time of day";
    }
    wrong = take_clock(&text, leniency, &clock);
    if (wrong == NULL && text.size > 0) {
        wrong = read_zone(text, any_iso, &offset_minutes);
    } else if (wrong == NULL && (leniency & HATS_TIME_NO_ZONE) == 0) {
        wrong = "it has no time zone, such as Z for UTC or +02:00";
    }
    *milliseconds = days * DAY_MS + clock - offset_minutes * 60000;
    return wrong;
}

/* Rounds down, and leaves a remainder that is not negative in `*number`. */
static int64_t divide_off(int64_t *number, int64_t divisor) {
    const int64_t quotient = *number / divisor - (*number % divisor < 0);
    *number = (*number % divisor + divisor) % divisor;
    return quotient;
}

hats_time_text hats_time_format(int64_t milliseconds) {
    int64_t days = divide_off(&milliseconds, DAY_MS) + DAYS_BEFORE_1970;
    const int64_t eras = divide_off(&days, DAYS_IN_400_YEARS);
    int64_t year = days / 366 + 1;
    while (days_before_year(year + 1) <= days) {
        year++;
    }
    days -= days_before_year(year);
    uint8_t month = 1;
    while (month < 12 && days >= days_in_month(year, month)) {
        days -= days_in_month(year, month++);
    }
    const uint32_t clock = (uint32_t)milliseconds;
    hats_time_text out;
    snprintf(out.text, sizeof out.text, "%04" PRId32 "-%02u-%02uT%02u:%02u:%02u.%03uZ",
             (int32_t)(eras * 400 + year), month, (uint8_t)(days + 1), clock / 3600000,
             clock / 60000 % 60, clock / 1000 % 60, clock % 1000);
    return out;
}
