#include "writer.h"

#include "canon/time.h"

static bool is_plain(const char *text) {
    static const char *const words[] = {"true", "false", "yes", "no", "on", "off", "null"};
    for (size_t i = 0; i < HATS_COUNT(words); i++) {
        if (hats_bytes_is_any_case(hats_bytes_of(text), words[i])) {
            return false;
        }
    }
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./+=";
    int64_t time = 0;
    return (text[0] != '-' && text[strspn(text, safe)] == '\0') ||
           hats_time_parse(hats_bytes_of(text), 0, 0, &time) == NULL;
}

static void write_text(hats_yaml_writer *out, const char *text) {
    if (!out->is_flow && is_plain(text)) {
        hats_buffer_append_text(&out->text, text);
        return;
    }
    hats_buffer_append_byte(&out->text, '"');
    for (; *text != '\0'; text++) {
        hats_buffer_printf(&out->text, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    hats_buffer_append_byte(&out->text, '"');
}

void hats_write_scalar(hats_yaml_writer *out, const json_t *value) {
    if (json_is_string(value)) {
        write_text(out, json_string_value(value));
    } else if (json_is_integer(value)) {
        hats_buffer_printf(&out->text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else {
        hats_buffer_append_text(&out->text, "true");
    }
}

void hats_write_new_line(hats_yaml_writer *out, size_t indent) {
    hats_buffer_printf(&out->text, "%s%*s", out->line_end, (int)indent, "");
}

static void write_map(hats_yaml_writer *out, json_t *map, size_t indent) {
    const char *key = NULL;
    json_t *value = NULL;
    bool is_first = true;
    hats_buffer_append_text(&out->text, out->is_flow ? "{" : "");
    json_object_foreach(map, key, value) {
        if (!is_first && out->is_flow) {
            hats_buffer_append_text(&out->text, ", ");
        } else if (!is_first) {
            hats_write_new_line(out, indent);
        }
        is_first = false;
        hats_write_member(out, key, value, indent);
    }
    hats_buffer_append_text(&out->text, out->is_flow ? "}" : "");
}

void hats_write_item(hats_yaml_writer *out, json_t *value, size_t indent) {
    if (json_is_object(value)) {
        write_map(out, value, indent);
    } else {
        hats_write_scalar(out, value);
    }
}

static void write_list_in_brackets(hats_yaml_writer *out, const json_t *list) {
    hats_buffer_append_text(&out->text, " [");
    for (size_t i = 0; i < json_array_size(list); i++) {
        hats_buffer_append_text(&out->text, i > 0 ? ", " : "");
        hats_write_item(out, json_array_get(list, i), 0);
    }
    hats_buffer_append_byte(&out->text, ']');
}

void hats_write_member(hats_yaml_writer *out, const char *key, json_t *value, size_t indent) {
    write_text(out, key);
    hats_buffer_append_byte(&out->text, ':');
    if (json_is_array(value) && (out->is_flow || strcmp(key, "tenants") == 0)) {
        write_list_in_brackets(out, value);
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            hats_write_new_line(out, indent + 2);
            hats_buffer_append_text(&out->text, "- ");
            hats_write_item(out, json_array_get(value, i), indent + 4);
        }
    } else if (json_is_object(value) && !out->is_flow) {
        hats_write_new_line(out, indent + 2);
        write_map(out, value, indent + 2);
    } else {
        hats_buffer_append_byte(&out->text, ' ');
        hats_write_item(out, value, 0);
    }
}
