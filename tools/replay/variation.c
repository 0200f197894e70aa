#include "variation.h"

#include "base/cpu.h"

#include <locale.h>
#include <stdio.h>

/* glibc fills new memory with the complement of this number. */
#define FILLED_WITH(byte) (0xffU ^ (byte))

HATS_PRINTF(2, 3) static hats_variation *add(hats_variations *all, const char *format, ...) {
    hats_variation *added = &all->items[all->count++];
    *added = all->items[HATS_BASELINE];
    va_list list;
    va_start(list, format);
    vsnprintf(added->name, sizeof added->name, format, list);
    va_end(list);
    return added;
}

/* Turkish has its own rules for the case of "i", and German a decimal comma. */
static void add_locales(hats_variations *all) {
    static const char *const locales[] = {"C.UTF-8", "tr_TR.UTF-8", "de_DE.UTF-8", "en_US.UTF-8"};
    for (size_t i = 0; i < HATS_COUNT(locales); i++) {
        const locale_t installed = newlocale(LC_ALL_MASK, locales[i], (locale_t)0);
        if (installed != (locale_t)0) {
            freelocale(installed);
            add(all, "locale %s", locales[i])->locale = locales[i];
        }
    }
}

bool hats_variations_list(hats_variations *variations, hats_error *error) {
    hats_cpu best = HATS_CPU_PORTABLE;
    if (!hats_cpu_from_environment(&best, error)) {
        return false;
    }
    *variations = (hats_variations){.count = 1,
                                    .items = {{.name = "baseline",
                                               .time_zone = "UTC0",
                                               .locale = "C",
                                               .cpu = hats_cpu_name(best),
                                               .heap_fill = FILLED_WITH(0x00)}}};
    add(variations, "baseline again");
    /* Spelt as offsets, which need no zone files. POSIX counts west as positive. */
    add(variations, "time zone +13:45")->time_zone = "EAST-13:45";
    add(variations, "time zone -11:00")->time_zone = "WEST11";
    add_locales(variations);
    add(variations, "batch size 1")->batch_size = 1;
    add(variations, "batch size 3")->batch_size = 3;
    add(variations, "1 thread")->jobs = 1;
    /* A short input is one batch, which would leave the other threads idle. */
    hats_variation *threads = add(variations, "5 threads with batch size 1");
    threads->jobs = 5;
    threads->batch_size = 1;
    add(variations, "heap filled with 0x5a")->heap_fill = FILLED_WITH(0x5a);
    add(variations, "heap filled with 0xa5")->heap_fill = FILLED_WITH(0xa5);
    add(variations, "heap not filled")->heap_fill = 0;
    for (uint32_t cpu = HATS_CPU_PORTABLE; cpu < best; cpu++) {
        const char *name = hats_cpu_name((hats_cpu)cpu);
        add(variations, "CPU back end %s", name)->cpu = name;
    }
    return true;
}

void hats_variations_blame(const hats_variations *variations, const bool *has_changed,
                           hats_buffer *out) {
    if (has_changed[HATS_BASELINE] || has_changed[HATS_CONTROL]) {
        hats_buffer_append_text(out, "a fresh process alone, as with a clock, randomness, an "
                                     "address or uninitialised memory");
        return;
    }
    const char *separator = "";
    for (size_t i = 0; i < variations->count; i++) {
        if (has_changed[i]) {
            hats_buffer_printf(out, "%s%s", separator, variations->items[i].name);
            separator = ", ";
        }
    }
}
