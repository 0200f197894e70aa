/* An entry as text. */
#include "command_common.h"

#include <stdio.h>

void hats_print_field(const char *label, const char *value) {
    hats_print_line("  %-18s %s", label, value);
}

static const char *text_or(const json_t *object, const char *name, const char *otherwise) {
    const char *text = hats_member_text_or_null(object, name);
    return text != NULL ? text : otherwise;
}

static void print_plain(const char *label, const json_t *value) {
    if (json_is_string(value)) {
        hats_print_field(label, json_string_value(value));
    } else if (json_is_integer(value)) {
        hats_print_line("  %-18s %lld", label, (long long)json_integer_value(value));
    }
}

static void print_size(const char *label, const json_t *contents) {
    print_plain(label, json_object_get(contents, "bytes"));
}

static void print_stage(const char *label, const json_t *stage) {
    hats_print_line("  %-18s %s %s, sha256 %.16s", label, text_or(stage, "id", ""),
                    text_or(stage, "version", ""), text_or(stage, "sha256", ""));
}

static void print_option(const char *label, const json_t *option) {
    const char *value = hats_member_text_or_null(option, "value");
    hats_print_line("  %-18s --%s%s%s", label, text_or(option, "name", ""), value ? " " : "",
                    value ? value : "");
}

static void print_file(const char *label, const json_t *file) {
    const json_t *entry = json_object_get(file, "entry");
    const char *stage = hats_member_text_or_null(file, "stage");
    char kept[48] = "not kept";
    if (json_is_integer(entry)) {
        snprintf(kept, sizeof kept, "kept in entry %lld", (long long)json_integer_value(entry));
    }
    hats_print_line("  %-18s %s%s%s: %s, sha256 %.16s, %s", label, text_or(file, "parameter", ""),
                    stage != NULL ? " for " : "", stage != NULL ? stage : "",
                    text_or(file, "path",
                            strcmp(text_or(file, "parameter", ""), HATS_FILE_PREVIOUS) == 0
                                ? "the bundle that it follows"
                                : "as installed"),
                    text_or(file, "sha256", ""), kept);
}

static const struct {
    const char *member;
    const char *label;
    void (*print)(const char *label, const json_t *value);
} fields[] = {
    {"actor", "Actor", print_plain},
    {"origin", "Origin", print_plain},
    {"version", "Format version", print_plain},
    {"public_key", "Public key", print_plain},
    {"sha256", "SHA-256", print_plain},
    {"contents", "Bytes", print_size},
    {"status", "Status", print_plain},
    {"codes", "Findings", print_plain},
    {"logical_timestamp", "Logical time", print_plain},
    {"input", "Input", print_plain},
    {"input_sha256", "Input SHA-256", print_plain},
    {"proof_profile", "Profile", print_plain},
    {"bundle_id", "Bundle", print_plain},
    {"tenant_id", "Tenant", print_plain},
    {"session_id", "Session", print_plain},
    {"signers", "Signers", print_plain},
    {"nodes_total", "Nodes", print_plain},
    {"head_hash", "Head hash", print_plain},
    {"content_hash", "Content hash", print_plain},
    {"extends", "Held against entry", print_plain},
    {"advances", "Became the head", print_plain},
    {"frame_hash", "Frame hash", print_plain},
    {"run_digest", "Run digest", print_plain},
    {"run_seed", "Run seed", print_plain},
    {"root_before", "Root before", print_plain},
    {"verifier_version", "Verifier", print_plain},
    {"pipeline_digest", "Pipeline digest", print_plain},
    {"stages", "Stages", print_stage},
    {"options", "Options", print_option},
    {"files", "Files", print_file},
    {"prev", "Previous entry", print_plain},
    {"entry_hash", "Entry hash", print_plain},
};

void hats_print_entry(const json_t *entry) {
    hats_print_line("Entry %lld: %s", (long long)json_integer_value(json_object_get(entry, "seq")),
                    text_or(entry, "kind", ""));
    for (size_t i = 0; i < HATS_COUNT(fields); i++) {
        const json_t *value = json_object_get(entry, fields[i].member);
        if (value != NULL && !json_is_array(value)) {
            fields[i].print(fields[i].label, value);
        }
        for (size_t k = 0; k < json_array_size(value); k++) {
            fields[i].print(k == 0 ? fields[i].label : "", json_array_get(value, k));
        }
    }
}
