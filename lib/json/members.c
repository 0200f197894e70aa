/* Refuses a member that an object already has: two readers could take two different values. */
#include "json/internal.h"

#include "base/escape.h"
#include "crypto/hash.h"

/* Adds a name to the innermost object; fails if it is repeated, or one too many. */
static bool note_member(hats_json_reader *reader, const hats_json_token *name, hats_error *error) {
    json_name added = {.size = name->text.size};
    if (added.size > sizeof added.bytes) {
        hats_sha256(name->text.data, name->text.size, added.bytes);
    } else if (added.size > 0) {
        memcpy(added.bytes, name->text.data, added.size);
    }

    const size_t first = reader->levels[reader->depth - 1].first_name;
    for (size_t i = first; i < reader->name_count; i++) {
        if (reader->names[i].size == added.size &&
            memcmp(reader->names[i].bytes, added.bytes, sizeof added.bytes) == 0) {
            return hats_fail_at(error, name->line, name->column,
                                "the member \"%s\" appears twice in one object, so two readers "
                                "could see two different values",
                                hats_excerpt(name->text).text);
        }
    }
    if (reader->name_count - first == reader->options.max_members) {
        return hats_fail_at(error, name->line, name->column,
                            "an object has more than the limit of %u members",
                            reader->options.max_members);
    }

    json_name *names =
        hats_grow(reader->names, &reader->name_capacity, reader->name_count + 1, sizeof *names);
    if (names == NULL) {
        return hats_out_of_memory(error);
    }
    reader->names = names;
    names[reader->name_count++] = added;
    return true;
}

hats_json_reader *hats_json_new(const hats_json_options *options) {
    hats_json_reader *reader = hats_json_new_allowing_repeats(options);
    if (reader != NULL && !options->allow_repeated_members) {
        reader->note_member = note_member;
    }
    return reader;
}
