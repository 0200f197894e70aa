#include "harness.h"

#include "base/file.h"
#include "tools/plugin/elf.h"

#include <stdlib.h>

static hats_buffer read_plugin(void) {
    hats_buffer file = {0};
    hats_error error;
    REQUIRE(hats_file_read(CLOCK_PLUGIN, 1 << 24, &file, &error));
    return file;
}

static bool has_symbol(const hats_elf *elf, const char *name, bool is_import) {
    bool found = false;
    for (size_t i = 0; i < elf->symbol_count; i++) {
        found |= strcmp(elf->symbols[i].name, name) == 0 && elf->symbols[i].is_import == is_import;
    }
    return found;
}

static void reads_symbols_without_section_headers(void) {
    hats_buffer file = read_plugin();
    memset(file.data + 40, 0, 8); /* e_shoff */
    memset(file.data + 58, 0, 6); /* e_shentsize, e_shnum, e_shstrndx */
    hats_arena arena = {0};
    hats_error error;
    hats_elf elf;
    REQUIRE(hats_elf_read(hats_buffer_bytes(&file), &arena, &elf, &error));
    CU_ASSERT_STRING_EQUAL(elf.platform, hats_this_platform());
    CU_ASSERT(has_symbol(&elf, "time", true));
    CU_ASSERT(has_symbol(&elf, "hats_plugin_entry", false));
    CU_ASSERT(!has_symbol(&elf, "rand", true) && !has_symbol(&elf, "open_stage", false));
    CU_ASSERT(elf.library_count > 0);
    hats_arena_free(&arena);
    hats_buffer_free(&file);
}

/* Each copy has its exact size, so that a sanitizer sees any read past it. */
static void damage_is_refused_or_read_in_bounds(void) {
    hats_buffer file = read_plugin();
    hats_rng rng = {5};
    size_t refused = 0;
    for (size_t round = 0; round < 4000; round++) {
        const size_t size = round % 4 == 0 ? 1 + hats_rng_below(&rng, file.size) : file.size;
        uint8_t *copy = malloc(size);
        REQUIRE(copy != NULL);
        memcpy(copy, file.data, size);
        for (size_t i = 0; i < 4; i++) {
            copy[hats_rng_below(&rng, size < 1536 ? size : 1536)] = (uint8_t)hats_rng_next(&rng);
        }
        hats_arena arena = {0};
        hats_error error;
        hats_elf elf;
        const bool is_read = hats_elf_read((hats_bytes){copy, size}, &arena, &elf, &error);
        refused += !is_read;
        CU_ASSERT(is_read || !error.is_fault);
        for (size_t i = 0; is_read && i < elf.symbol_count; i++) {
            CU_ASSERT(strlen(elf.symbols[i].name) < size);
        }
        hats_arena_free(&arena);
        free(copy);
    }
    CU_ASSERT(refused > 400);
    hats_buffer_free(&file);
}

TEST_MAIN(TEST(reads_symbols_without_section_headers), TEST(damage_is_refused_or_read_in_bounds))
