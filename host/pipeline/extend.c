/* A pipeline with one more extension, as text of its own: a journal keeps a run's pipeline as text,
 * and the digest is then that of a file which lists the same stages. */
#include "pipeline.h"

#include "host/client/problem.h"
#include "host/run/value.h"
#include "json/dump.h"

static void put_scalar(hats_buffer *out, const char *text) {
    if (hats_is_name(text, HATS_ID_ALPHABET) && text[0] != '-') {
        hats_buffer_append_text(out, text);
        return;
    }
    json_t *quoted = json_string(text); /* which YAML reads as JSON does */
    hats_json_append(out, quoted, JSON_ENCODE_ANY);
    json_decref(quoted);
}

static void put_node(hats_buffer *out, const hats_yaml *node) {
    if (node->type == HATS_YAML_SCALAR) {
        put_scalar(out, node->text);
        return;
    }
    const bool is_map = node->type == HATS_YAML_MAP;
    hats_buffer_append_text(out, is_map ? "{" : "[");
    for (size_t i = 0; i < node->count; i++) {
        hats_buffer_append_text(out, i > 0 ? ", " : "");
        if (is_map) {
            put_scalar(out, node->children[i].key);
            hats_buffer_append_text(out, ": ");
        }
        put_node(out, &node->children[i]);
    }
    hats_buffer_append_text(out, is_map ? "}" : "]");
}

static bool reads_from(const hats_slot *slot, const char *id) {
    const size_t size = strlen(id);
    for (const char *const *field = slot->module.plugin->fields; field != NULL && *field != NULL;
         field++) {
        if (strncmp(*field, id, size) == 0 && (*field)[size] == '.') {
            return true;
        }
    }
    return false;
}

/* A stage hears only from earlier ones, so `added` goes before the first that reads from it. */
static void put_extensions(hats_buffer *out, const hats_pipeline *pipeline, const char *added) {
    const size_t first = pipeline->frame + 1;
    size_t place = first;
    while (place < pipeline->count && !reads_from(&pipeline->slots[place], added)) {
        place++;
    }
    hats_buffer_append_text(out, "extensions: [");
    for (size_t i = first; i < place; i++) {
        put_node(out, pipeline->slots[i].source);
        hats_buffer_append_text(out, ", ");
    }
    hats_buffer_append_text(out, added);
    for (size_t i = place; i < pipeline->count; i++) {
        hats_buffer_append_text(out, ", ");
        put_node(out, pipeline->slots[i].source);
    }
    hats_buffer_append_text(out, "]\n");
}

hats_pipeline *hats_pipeline_extend(const hats_pipeline *pipeline, const char *extension,
                                    const char *path, hats_error *error) {
    const hats_yaml *extensions = hats_yaml_get(pipeline->root, "extensions");
    hats_buffer text = {0};
    for (size_t i = 0; i < pipeline->root->count; i++) {
        const hats_yaml *node = &pipeline->root->children[i];
        if (node == extensions) {
            put_extensions(&text, pipeline, extension);
            continue;
        }
        hats_buffer_printf(&text, "%s: ", node->key);
        put_node(&text, node);
        hats_buffer_append_byte(&text, '\n');
    }
    if (extensions == NULL) {
        put_extensions(&text, pipeline, extension);
    }
    hats_problem problem = {HATS_EXIT_FAULT, "out of memory"};
    hats_pipeline *extended =
        text.failed ? NULL : hats_pipeline_load_text(path, text.data, text.size, &problem);
    if (extended == NULL) {
        hats_error_of_problem(error, &problem);
    }
    hats_buffer_free(&text);
    return extended;
}
