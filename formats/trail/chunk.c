#include "trail/chunk.h"

static bool take_column(hats_bytes *cursor, size_t size, const uint8_t **column) {
    hats_bytes taken;
    if (!hats_take(cursor, size, &taken)) {
        return false;
    }
    *column = taken.data;
    return true;
}

/* Adds up what the entries take of the text and of the extras. */
static const char *measure(hats_chunk *chunk, uint64_t *extras) {
    uint64_t text = 0;
    for (size_t i = 0; i < chunk->count; i++) {
        const uint32_t kind = chunk->kinds[i];
        const uint32_t length = hats_column_at(chunk->lengths, i);
        if (kind >= HATS_ENTRY_WITHHELD) {
            if (!hats_is_text_kind(kind - HATS_ENTRY_WITHHELD) || length != 0) {
                return "an entry is withheld that is no line, or that has a length";
            }
            if (chunk->seed != NULL) {
                return "a chunk with a withheld line has a seed";
            }
            *extras += HATS_HASH_SIZE;
        } else if (length == 0 || length > HATS_ENTRY_MAX_SIZE) {
            return "an entry is empty, or longer than 1 MiB";
        } else if (hats_is_text_kind(kind)) {
            text += length;
            *extras += chunk->seed == NULL ? HATS_SALT_SIZE : 0;
        } else if (hats_is_source_kind(kind) || kind == HATS_ENTRY_EVENT ||
                   kind == HATS_ENTRY_LOSS) {
            *extras += length;
        } else {
            return "an entry is of a kind that cannot be stored";
        }
    }
    chunk->text_size = (size_t)text;
    return text <= HATS_CHUNK_MAX_TEXT ? NULL : "a chunk has more than 4 MiB of text";
}

const char *hats_chunk_parse(hats_bytes index, hats_chunk *chunk) {
    uint64_t count = 0, has_seed = 0, extras = 0;
    if (!hats_take_le(&index, 4, &count) || count == 0 || count > HATS_CHUNK_MAX_ENTRIES ||
        !hats_take_le(&index, 1, &has_seed) || has_seed > 1) {
        return "the index of a chunk does not start as it should";
    }
    chunk->count = (size_t)count;
    chunk->seed = NULL;
    if ((has_seed == 1 && !take_column(&index, HATS_CHUNK_SEED_SIZE, &chunk->seed)) ||
        !take_column(&index, chunk->count, &chunk->kinds) ||
        !take_column(&index, 4 * chunk->count, &chunk->steps) ||
        !take_column(&index, 4 * chunk->count, &chunk->sources) ||
        !take_column(&index, 4 * chunk->count, &chunk->lengths)) {
        return "the index of a chunk is cut short";
    }
    chunk->extras = index.data;
    const char *wrong = measure(chunk, &extras);
    if (wrong != NULL) {
        return wrong;
    }
    return extras == index.size ? NULL : "the index of a chunk is not as long as its entries need";
}
