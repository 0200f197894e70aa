#include "command_describe.h"

#include "cli/output.h"

#include "base/hex.h"
#include "json/build.h"
#include "json/tree.h"

#include <stdlib.h>

static json_t *of_names(const char *const *names) {
    json_t *list = json_array();
    for (; names != NULL && *names != NULL; names++) {
        list = hats_with_item(list, hats_json_tree_string_or_null(*names));
    }
    return list;
}

static json_t *of_parameters(const hats_parameter *parameter) {
    json_t *list = json_array();
    for (; parameter != NULL && parameter->name != NULL; parameter++) {
        const uint32_t flags = parameter->flags;
        json_t *item =
            hats_with_member(json_object(), "name", hats_json_tree_string_or_null(parameter->name));
        item = hats_with_member(item, "value_name",
                                hats_json_tree_string_or_null(parameter->value_name));
        item = hats_with_member(item, "help", hats_json_tree_string_or_null(parameter->help));
        item = hats_with_member(item, "required", json_boolean(flags & HATS_PARAMETER_REQUIRED));
        item = hats_with_member(item, "repeats", json_boolean(flags & HATS_PARAMETER_REPEATS));
        item = hats_with_member(item, "path", json_boolean(flags & HATS_PARAMETER_PATH));
        item = hats_with_member(item, "public", json_boolean(flags & HATS_PARAMETER_PUBLIC));
        list = hats_with_item(list, item);
    }
    return list;
}

static json_t *of_codes(const hats_code *row) {
    json_t *list = json_array();
    for (; row != NULL && row->code != NULL; row++) {
        list = hats_with_item(list, hats_json_tree_string_or_null(row->code));
    }
    return list;
}

static json_t *of_roles(uint32_t flags) {
    json_t *list = json_array();
    for (uint32_t role = HATS_ROLE_READER; role <= HATS_ROLE_EXTENSION; role *= 2) {
        if ((flags & role) != 0) {
            list = hats_with_item(list, json_string(hats_role_name(role)));
        }
    }
    return list;
}

static json_t *of_setting(const hats_value *value) {
    if (value->type == HATS_TEXT) {
        return hats_json_tree_string_or_null(value->as.text);
    }
    json_t *made = value->type == HATS_MAP ? json_object() : json_array();
    for (size_t i = 0; i < value->size; i++) {
        made = value->type == HATS_MAP ? hats_with_member(made, value->as.members[i].name,
                                                          of_setting(&value->as.members[i].value))
                                       : hats_with_item(made, of_setting(&value->as.items[i]));
    }
    return made;
}

json_t *hats_describe_plugin(const hats_plugin *plugin, const char *path, bool is_shipped,
                             const uint8_t sha256[32]) {
    json_t *made = hats_with_member(json_object(), "id", hats_json_tree_string_or_null(plugin->id));
    made = hats_with_member(made, "version", hats_json_tree_string_or_null(plugin->version));
    made =
        hats_with_member(made, "description", hats_json_tree_string_or_null(plugin->description));
    made =
        hats_with_member(made, "abi", json_sprintf("%d.%d", plugin->abi_major, plugin->abi_minor));
    made = hats_with_member(made, "path", hats_json_tree_string_or_null(path));
    made = hats_with_member(made, "sha256", json_string(hats_hex32(sha256).text));
    made = hats_with_member(made, "shipped", json_boolean(is_shipped));
    made = hats_with_member(made, "roles", of_roles(plugin->flags));
    made = hats_with_member(made, "parallel", json_boolean(plugin->flags & HATS_PARALLEL));
    made =
        hats_with_member(made, "needs_payloads", json_boolean(plugin->flags & HATS_NEEDS_PAYLOADS));
    made = hats_with_member(made, "fields", of_names(plugin->fields));
    made = hats_with_member(made, "optional_fields", of_names(plugin->optional_fields));
    made = hats_with_member(made, "provides", of_names(plugin->provides));
    made = hats_with_member(made, "required_checks", of_names(plugin->required_checks));
    made = hats_with_member(made, "codes", of_codes(plugin->codes));
    made = hats_with_member(made, "readers", of_names(plugin->readers));
    made = hats_with_member(made, "settings", of_parameters(plugin->settings));
    return hats_with_member(made, "options", of_parameters(plugin->options));
}

json_t *hats_describe_stage(const hats_stage_info *stage, const uint8_t sha256[32]) {
    json_t *made = hats_describe_plugin(stage->plugin, stage->path, stage->is_shipped, sha256);
    made = hats_with_member(made, "role", json_string(hats_role_name(stage->role)));
    made =
        hats_with_member(made, "isolation", json_string(stage->is_isolated ? "process" : "none"));
    made = hats_with_member(made, "limits",
                            stage->is_isolated
                                ? json_pack("{s:I, s:I}", "seconds", (json_int_t)stage->seconds,
                                            "megabytes", (json_int_t)stage->megabytes)
                                : json_null());
    made = hats_with_member(made, "foreign_core", json_boolean(stage->is_foreign_core));
    made = hats_with_member(made, "vendor", hats_json_tree_string_or_null(stage->vendor));
    made = hats_with_member(made, "certifiers", of_names(stage->certifiers));
    return hats_with_member(made, "with", of_setting(stage->settings));
}

static const char *text_of(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text != NULL ? text : "";
}

static bool is_set(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

static void print_row(const char *label, const char *text) {
    if (text[0] != '\0') {
        hats_print_line("  %-9s %s", label, text);
    }
}

static bool print_names(const char *label, const json_t *names) {
    hats_buffer line = {0};
    for (size_t i = 0; i < json_array_size(names); i++) {
        hats_buffer_printf(&line, "%s%s", i > 0 ? ", " : "",
                           json_string_value(json_array_get(names, i)));
    }
    print_row(label, hats_buffer_text(&line));
    const bool ok = !line.failed;
    hats_buffer_free(&line);
    return ok;
}

static void print_parameters(const char *label, const char *dashes, const json_t *parameters) {
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = json_array_get(parameters, i);
        const char *value_name = text_of(parameter, "value_name");
        hats_print_line("  %-9s %s%s%s%s  %s%s%s", label, dashes, text_of(parameter, "name"),
                        value_name[0] != '\0' ? " " : "", value_name, text_of(parameter, "help"),
                        is_set(parameter, "required") ? " (required)" : "",
                        is_set(parameter, "public") ? " (a journal keeps it)" : "");
    }
}

static bool print_declared(const json_t *description) {
    print_row("ABI", text_of(description, "abi"));
    const bool ok = print_names("roles", json_object_get(description, "roles")) &&
                    print_names("reads", json_object_get(description, "fields")) &&
                    print_names("optional", json_object_get(description, "optional_fields")) &&
                    print_names("provides", json_object_get(description, "provides")) &&
                    print_names("requires", json_object_get(description, "required_checks")) &&
                    print_names("follows", json_object_get(description, "readers"));
    print_row("records", is_set(description, "parallel") ? "in parallel" : "in order");
    print_parameters("setting", "", json_object_get(description, "settings"));
    return ok;
}

static bool print_terms(const json_t *description) {
    const json_t *limits = json_object_get(description, "limits");
    if (json_is_object(limits)) {
        hats_print_line("  %-9s in a worker process, with %" JSON_INTEGER_FORMAT
                        " s for each call and %" JSON_INTEGER_FORMAT " MiB",
                        "runs", json_integer_value(json_object_get(limits, "seconds")),
                        json_integer_value(json_object_get(limits, "megabytes")));
    } else if (!is_set(description, "shipped")) {
        print_row("runs", "inside the verifier, with all of your rights (isolation: none)");
    }
    print_row("core", is_set(description, "foreign_core")
                          ? "foreign, so a result does not have the standard proof profile"
                          : "");
    print_row("vendor", text_of(description, "vendor"));
    return print_names("certifier", json_object_get(description, "certifiers"));
}

static bool print_given(const json_t *description) {
    const json_t *declared = json_object_get(description, "settings");
    for (size_t i = 0; i < json_array_size(declared); i++) {
        const char *name = text_of(json_array_get(declared, i), "name");
        const json_t *value = json_object_get(json_object_get(description, "with"), name);
        char *text = value != NULL ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
        if (value != NULL && text == NULL) {
            return false;
        }
        hats_print_line("  %-9s %s: %s", "setting", name, text != NULL ? text : "(not set)");
        free(text);
    }
    return true;
}

bool hats_print_description(const json_t *description) {
    const char *role = text_of(description, "role");
    const bool is_placed = role[0] != '\0';
    hats_print_line("%s%s%s %s", role, is_placed ? " " : "", text_of(description, "id"),
                    text_of(description, "version"));
    print_row("purpose", text_of(description, "description"));
    print_row("file", text_of(description, "path"));
    print_row("SHA-256", text_of(description, "sha256"));
    print_row("origin", is_set(description, "shipped") ? "part of hats" : "a third party");
    print_row("needs", is_set(description, "needs_payloads")
                           ? "the log (--payloads); without it a run is PARTIAL"
                           : "");
    const bool ok = is_placed ? print_terms(description) && print_given(description)
                              : print_declared(description);
    print_parameters("option", "--", json_object_get(description, "options"));
    return ok;
}
