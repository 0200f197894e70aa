#include "json/tree.h"

#include "base/escape.h"
#include "base/number.h"

static bool read_integer(const hats_json_token *token, int64_t *number, hats_error *error) {
    hats_bytes digits = token->text;
    const bool is_negative = hats_take_one_of(&digits, "-") != 0;
    uint64_t magnitude = 0;
    if (!hats_number_parse(digits, (uint64_t)INT64_MAX + is_negative, &magnitude)) {
        return hats_fail_at(
            error, token->line, token->column,
            "this is not a result, whose numbers are whole and of 64 bits: it has %s",
            hats_excerpt(token->text).text);
    }
    *number = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    return true;
}

static bool read_items(hats_json_tree_reader *tree, json_t *array, hats_error *error) {
    for (hats_json_token token; hats_json_next(tree->reader, &token, error);) {
        if (token.type == HATS_JSON_ARRAY_END) {
            return true;
        }
        json_t *item = hats_json_tree_read(tree, &token, error);
        if (item == NULL) {
            return false;
        }
        if (json_array_append_new(array, item) != 0) {
            return hats_out_of_memory(error);
        }
    }
    return false;
}

bool hats_json_tree_read_member(hats_json_tree_reader *tree, const hats_json_token *name,
                                json_t *object, hats_error *error) {
    const size_t start = tree->names.size;
    const size_t size = name->text.size;
    hats_buffer_append(&tree->names, name->text.data, size);
    if (tree->names.failed) {
        return hats_out_of_memory(error);
    }
    if (json_object_getn(object, hats_buffer_text(&tree->names) + start, size) != NULL) {
        return hats_fail_at(error, name->line, name->column, "the member \"%s\" is repeated",
                            hats_excerpt(name->text).text);
    }
    hats_json_token token;
    json_t *value = hats_json_next(tree->reader, &token, error)
                        ? hats_json_tree_read(tree, &token, error)
                        : NULL;
    const bool ok = value != NULL &&
                    (json_object_setn_new_nocheck(object, hats_buffer_text(&tree->names) + start,
                                                  size, value) == 0 ||
                     hats_out_of_memory(error));
    hats_buffer_truncate(&tree->names, start);
    return ok;
}

static bool read_members(hats_json_tree_reader *tree, json_t *object, hats_error *error) {
    for (hats_json_token token; hats_json_next(tree->reader, &token, error);) {
        if (token.type == HATS_JSON_OBJECT_END) {
            return true;
        }
        if (!hats_json_tree_read_member(tree, &token, object, error)) {
            return false;
        }
    }
    return false;
}

static json_t *start_value(const hats_json_token *token, int64_t number) {
    switch (token->type) {
    case HATS_JSON_OBJECT:
        return json_object();
    case HATS_JSON_ARRAY:
        return json_array();
    case HATS_JSON_STRING:
        return json_stringn_nocheck(token->text.size > 0 ? (const char *)token->text.data : "",
                                    token->text.size);
    case HATS_JSON_NUMBER:
        return json_integer(number);
    case HATS_JSON_NULL:
        return json_null();
    default:
        return json_boolean(token->type == HATS_JSON_TRUE);
    }
}

json_t *hats_json_tree_read(hats_json_tree_reader *tree, const hats_json_token *first,
                            hats_error *error) {
    int64_t number = 0;
    if (tree->values_left-- == 0 || hats_json_offset(tree->reader) > tree->last_offset) {
        (void)hats_fail_at(error, first->line, first->column,
                           "one result is larger than the limit of %d MiB or %d values; is this "
                           "the right file?",
                           HATS_RESULT_MAX_SIZE >> 20, HATS_RESULT_MAX_VALUES);
        return NULL;
    }
    if (tree->is_null != NULL && tree->is_null(first)) {
        return json_null();
    }
    if (first->type == HATS_JSON_NUMBER && !read_integer(first, &number, error)) {
        return NULL;
    }
    json_t *value = start_value(first, number);
    const bool ok = value == NULL ? hats_out_of_memory(error)
                    : json_is_object(value)
                        ? read_members(tree, value, error)
                        : !json_is_array(value) || read_items(tree, value, error);
    if (!ok) {
        json_decref(value);
    }
    return ok ? value : NULL;
}

static bool is_among(hats_bytes name, const char *const *names) {
    while (*names != NULL && !hats_bytes_is(name, *names)) {
        names++;
    }
    return *names != NULL;
}

static json_t *read_chosen(hats_json_tree_reader *tree, const char *const *names,
                           hats_error *error) {
    json_t *object = json_object();
    hats_json_token token;
    bool ok = object != NULL;
    while (ok && (ok = hats_json_next(tree->reader, &token, error)) &&
           token.type == HATS_JSON_NAME) {
        ok = is_among(token.text, names) ? hats_json_tree_read_member(tree, &token, object, error)
                                         : hats_json_next(tree->reader, &token, error) &&
                                               hats_json_skim(tree->reader, &token, error);
    }
    if (!ok) {
        json_decref(object);
    }
    return ok ? object : NULL;
}

static json_t *read_document(hats_json_tree_reader *tree, const char *const *names,
                             hats_error *error) {
    hats_json_token token;
    if (!hats_json_next(tree->reader, &token, error)) {
        return NULL;
    }
    json_t *value =
        names != NULL ? read_chosen(tree, names, error) : hats_json_tree_read(tree, &token, error);
    if (value != NULL && !hats_json_next(tree->reader, &token, error)) {
        json_decref(value);
        return NULL;
    }
    return value;
}

static json_t *parse(hats_bytes text, const hats_json_options *options,
                     hats_json_token_test *is_null, const char *const *names, hats_error *error) {
    hats_json_tree_reader tree = {.reader = hats_json_new(options),
                                  .values_left = UINT64_MAX,
                                  .last_offset = UINT64_MAX,
                                  .is_null = is_null};
    if (tree.reader == NULL) {
        (void)hats_out_of_memory(error);
        return NULL;
    }
    hats_json_start_bytes(tree.reader, text);
    json_t *value = read_document(&tree, names, error);
    hats_json_free(tree.reader);
    hats_buffer_free(&tree.names);
    return value;
}

json_t *hats_json_tree_parse(hats_bytes text, const hats_json_options *options,
                             hats_json_token_test *is_null, hats_error *error) {
    return parse(text, options, is_null, NULL, error);
}

json_t *hats_json_tree_of_members(hats_bytes text, const char *const *names) {
    const hats_json_options options = {.max_token = text.size, .allow_repeated_members = true};
    hats_error error;
    return parse(text, &options, NULL, names, &error);
}

json_t *hats_json_tree_of_text(hats_bytes text) {
    return hats_json_tree_of_members(text, NULL);
}

json_t *hats_json_tree_printf(const char *format, ...) {
    hats_buffer raw = {0};
    hats_buffer valid = {0};
    va_list arguments;
    va_start(arguments, format);
    hats_buffer_vprintf(&raw, format, arguments);
    va_end(arguments);
    hats_escape_invalid_utf8(&valid, hats_buffer_bytes(&raw));
    json_t *text = raw.failed || valid.failed ? NULL : json_string(hats_buffer_text(&valid));
    hats_buffer_free(&raw);
    hats_buffer_free(&valid);
    return text;
}

json_t *hats_json_tree_string_or_null(const char *text) {
    return text != NULL ? hats_json_tree_printf("%s", text) : json_null();
}
