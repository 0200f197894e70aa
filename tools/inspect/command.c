/* hats inspect: what a bundle says of itself, unverified and without its signatures' hex. */
#include "cli/output.h"
#include "cli/session.h"

#include "base/hex.h"
#include "bundle/read.h"
#include "canon/time.h"

#include <inttypes.h>

enum {
    DEFAULT_LIMIT = 40,
    MAX_LIMIT = 100000,
    MAX_SIGNERS = 2 * HATS_BUNDLE_MAX_KEYS,
};

static const char caution[] = "Nothing was verified: this is only what the file claims. To check "
                              "it, run `hats verify`.";

/* The timeline keeps its first and its last nodes, so that memory does not grow with the bundle. */
typedef struct {
    json_t *facts;
    json_t *signers; /* by key id */
    json_t *timeline;
    json_t *latest; /* a ring */
    uint64_t limit;
    uint64_t nodes;
    uint64_t entries;
    char default_key[65];
} inspection;

static json_t *signer_for(inspection *view, const char *id, bool is_carried) {
    if (json_object_get(view->signers, id) == NULL &&
        json_object_set_new(view->signers, id,
                            json_pack("{s:b,s:i,s:b}", "key_in_bundle", is_carried, "nodes", 0,
                                      "seal", false)) != 0) {
        return NULL;
    }
    return json_object_get(view->signers, id);
}

static json_t *signer_of(inspection *view, const hats_bundle_entry *entry) {
    const hats_hex32_text named = hats_hex32(entry->key_id);
    const char *id = entry->has[HATS_MEMBER_KEY_ID] ? named.text : view->default_key;
    const bool has_room =
        json_object_size(view->signers) < MAX_SIGNERS || json_object_get(view->signers, id) != NULL;
    return signer_for(view, has_room ? id : "others", false);
}

static bool take_header(void *context, const hats_bundle_header *header, hats_error *error) {
    inspection *view = context;
    json_t *attributes = json_object();
    bool ok = true;
    for (size_t i = 0; i < header->attribute_count; i++) {
        ok &= json_object_set_new(attributes, header->attributes[i].name,
                                  json_string(header->attributes[i].value)) == 0;
    }
    for (size_t i = 0; i < header->key_count; i++) {
        ok &= signer_for(view, hats_hex32(header->keys[i].id).text, true) != NULL;
    }
    if (header->key_count > 0) {
        hats_hex_encode(header->keys[0].id, HATS_HASH_SIZE, view->default_key);
    }
    view->facts = json_pack("{s:b,s:s,s:s,s:s,s:s,s:s,s:o,s:b}", "verified", false, "note", caution,
                            "bundle_id", hats_uuid_format(header->bundle_id).text, "session_id",
                            header->session_id, "tenant_id", header->tenant_id, "created_at",
                            hats_time_format(header->created_at).text, "attributes", attributes,
                            "sealed", false);
    return (ok && view->facts != NULL) || hats_out_of_memory(error);
}

static json_t *describe_node(const inspection *view, const hats_bundle_entry *node,
                             uint64_t count) {
    if (node->misspelling_count > 0) {
        return json_pack("{s:I,s:b}", "node_id", (json_int_t)node->position, "malformed", true);
    }
    return json_pack("{s:I,s:s,s:s,s:b,s:I,s:I}", "node_id", (json_int_t)node->position,
                     "timestamp", hats_time_format(node->body.timestamp).text, "action_type",
                     node->body.action_type, "span", node->has[HATS_MEMBER_LINES], "first_entry",
                     (json_int_t)view->entries, "entries", (json_int_t)count);
}

static bool take_node(void *context, const hats_bundle_entry *node, hats_error *error) {
    inspection *view = context;
    const uint64_t count = node->has[HATS_MEMBER_LINES] ? node->lines.size / HATS_HASH_SIZE : 1;
    const uint64_t last = view->limit / 2;
    const uint64_t first = view->limit - last;
    json_t *row = describe_node(view, node, count);
    bool ok = false;
    if (view->nodes < view->limit) {
        ok = json_array_append_new(view->nodes < first ? view->timeline : view->latest, row) == 0;
    } else {
        ok = json_array_set_new(view->latest, (size_t)((view->nodes - first) % last), row) == 0;
    }
    view->nodes++;
    view->entries += count;
    json_t *signed_nodes = json_object_get(signer_of(view, node), "nodes");
    return (ok && json_integer_set(signed_nodes, json_integer_value(signed_nodes) + 1) == 0) ||
           hats_out_of_memory(error);
}

static bool take_seal(void *context, const hats_bundle_entry *seal,
                      const hats_bundle_summary *summary, hats_error *error) {
    (void)summary;
    inspection *view = context;
    return (json_object_set(view->facts, "sealed", json_true()) == 0 &&
            json_object_set(signer_of(view, seal), "seal", json_true()) == 0) ||
           hats_out_of_memory(error);
}

static bool complete(inspection *view, const hats_bundle_summary *summary, hats_error *error) {
    const size_t ring = json_array_size(view->latest);
    const uint64_t past_first = view->nodes - json_array_size(view->timeline);
    bool ok = true;
    for (size_t i = 0; i < ring; i++) {
        json_t *row = json_array_get(view->latest, (size_t)((past_first + i) % ring));
        ok &= json_array_append(view->timeline, row) == 0;
    }
    json_t *rest =
        json_pack("{s:s,s:I,s:I,s:O,s:O}", "content_hash", hats_hex32(summary->content_hash).text,
                  "nodes_total", (json_int_t)view->nodes, "entries_total",
                  (json_int_t)view->entries, "signers", view->signers, "timeline", view->timeline);
    return (json_object_update_new(view->facts, rest) == 0 && ok) || hats_out_of_memory(error);
}

static const char *text_of(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static int64_t number_of(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

static bool is_set(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

static void print_node(const json_t *row) {
    const int64_t id = number_of(row, "node_id");
    const int64_t before = number_of(row, "first_entry");
    const int64_t count = number_of(row, "entries");
    if (is_set(row, "malformed")) {
        hats_print_line("  %6" PRId64 "  (malformed)", id);
    } else if (is_set(row, "span") && count > 0) {
        hats_print_line("  %6" PRId64 "  %s  %s, lines %" PRId64 " to %" PRId64, id,
                        text_of(row, "timestamp"), text_of(row, "action_type"), before + 1,
                        before + count);
    } else {
        hats_print_line("  %6" PRId64 "  %s  %s%s", id, text_of(row, "timestamp"),
                        text_of(row, "action_type"), is_set(row, "span") ? ", no lines" : "");
    }
}

static void print_text(const inspection *view) {
    hats_print_line("%s", caution);
    hats_print_line("%s", "");
    hats_print_line("Bundle     %s", text_of(view->facts, "bundle_id"));
    hats_print_line("Session    %s", text_of(view->facts, "session_id"));
    hats_print_line("Tenant     %s", text_of(view->facts, "tenant_id"));
    hats_print_line("Created    %s", text_of(view->facts, "created_at"));
    hats_print_line("Nodes      %" PRIu64 ", covering %" PRIu64 " line%s", view->nodes,
                    view->entries, view->entries == 1 ? "" : "s");
    hats_print_line("Seal       %s", is_set(view->facts, "sealed") ? "present" : "none");
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(view->facts, "attributes"), name, value) {
        hats_print_line("Attribute  %s = %s", name, json_string_value(value));
    }
    json_object_foreach(view->signers, name, value) {
        const int64_t nodes = number_of(value, "nodes");
        hats_print_line("Signer     %s: %" PRId64 " node%s%s%s", name, nodes, nodes == 1 ? "" : "s",
                        is_set(value, "seal") ? " and the seal" : "",
                        is_set(value, "key_in_bundle") ? "" : "; the key is not in the bundle");
    }
    hats_print_line("%s", "");
    hats_print_line("Timeline");
    int64_t expected = 0;
    for (size_t i = 0; i < json_array_size(view->timeline); i++) {
        const json_t *row = json_array_get(view->timeline, i);
        if (number_of(row, "node_id") > expected) {
            hats_print_line("     ...  %" PRId64 " more; --limit shows them",
                            number_of(row, "node_id") - expected);
        }
        expected = number_of(row, "node_id") + 1;
        print_node(row);
    }
}

static bool inspect(const hats_arguments *arguments, const hats_input *input, inspection *view,
                    hats_error *error) {
    const hats_bundle_visitor visitor = {take_header, take_node, take_seal, NULL, view};
    hats_bundle_summary summary;
    hats_cpu cpu = HATS_CPU_PORTABLE;
    if (view->signers == NULL || view->timeline == NULL || view->latest == NULL) {
        return hats_out_of_memory(error);
    }
    if (!hats_flag_number(arguments, "limit", 2, MAX_LIMIT, &view->limit, error) ||
        !hats_cpu_from_environment(&cpu, error)) {
        return false;
    }
    if (!hats_bundle_read_file(hats_input_fd(input), hats_input_name(input), cpu, &visitor,
                               &summary, error)) {
        return false;
    }
    if (!complete(view, &summary, error)) {
        return false;
    }
    if (hats_flag_is(arguments, "format", "json")) {
        return hats_print_json(view->facts, error);
    }
    print_text(view);
    return true;
}

static int32_t run(const hats_arguments *arguments) {
    inspection view = {.signers = json_object(),
                       .timeline = json_array(),
                       .latest = json_array(),
                       .limit = DEFAULT_LIMIT,
                       .default_key = "unnamed"};
    hats_error error;
    hats_input *input = hats_open_operand(arguments, arguments->operands[0], &error);
    const bool ok = input != NULL && inspect(arguments, input, &view, &error);
    hats_input_close(input);
    json_decref(view.facts);
    json_decref(view.signers);
    json_decref(view.timeline);
    json_decref(view.latest);
    return ok ? 0 : hats_complain(&error);
}

const hats_command hats_command_inspect = {
    .name = "inspect",
    .summary = "Show a bundle's header, signers and timeline, verifying nothing",
    .operands = "BUNDLE",
    .min_operands = 1,
    .max_operands = 1,
    .description = "Prints what a HATS bundle claims. It exits 0 for any bundle that it can read, "
                   "forged or not.",
    .flags =
        (const hats_flag[]){
            {.name = "limit",
             .value_name = "N",
             .help = "show the first and last nodes, N in all (default 40)"},
            {.name = "format", .value_name = "text|json", .help = "how to print (default text)"},
            {.more = hats_input_flags},
            {0},
        },
    .examples = (const char *const[]){"hats inspect app.log.hats.json", NULL},
    .run = run,
};
