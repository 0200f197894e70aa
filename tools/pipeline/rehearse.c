#include "rehearse.h"

#include "host/client/results.h"

#include "base/file.h"
#include "base/utf8.h"
#include "yaml/document.h"

#include <inttypes.h>
#include <unistd.h>

/* Writes YAML in brackets, with each node on the line that it came from. */
typedef struct {
    hats_buffer text;
    uint64_t line;
} writer;

static void put_quoted(hats_buffer *out, const char *text) {
    hats_buffer_append_byte(out, '"');
    for (hats_bytes rest = hats_bytes_of(text); rest.size > 0;) {
        uint32_t code_point = 0;
        const size_t size = hats_utf8_decode(rest, &code_point);
        hats_bytes taken;
        if (size == 0 || !hats_take(&rest, size, &taken)) {
            hats_buffer_append(out, rest.data, rest.size); /* the parser will name the fault */
            break;
        }
        const bool is_plain =
            code_point >= ' ' && code_point <= '~' && code_point != '"' && code_point != '\\';
        hats_buffer_printf(out, is_plain ? "%c" : "\\U%08" PRIx32, code_point);
    }
    hats_buffer_append_byte(out, '"');
}

static void put_start(writer *out, const hats_yaml *node) {
    for (; out->line < node->line; out->line++) {
        hats_buffer_append_byte(&out->text, '\n');
    }
    if (node->key != NULL) {
        put_quoted(&out->text, node->key);
        hats_buffer_append_text(&out->text, ": ");
    }
}

static void put_node(writer *out, const hats_yaml *node) {
    put_start(out, node);
    if (node->type != HATS_YAML_SCALAR) {
        hats_buffer_append_byte(&out->text, node->type == HATS_YAML_MAP ? '{' : '[');
        for (size_t i = 0; i < node->count; i++) {
            put_node(out, &node->children[i]);
        }
        hats_buffer_append_byte(&out->text, node->type == HATS_YAML_MAP ? '}' : ']');
    } else if (!node->is_blank || node->key == NULL) {
        put_quoted(&out->text, node->text);
    }
    hats_buffer_append_text(&out->text, ", ");
}

static void put_made_up(writer *out, const char *role) {
    hats_buffer path = {0};
    hats_buffer_printf(&path, "%s/made-up-%s.so", hats_directory(HATS_PRIVATE_DIRECTORY), role);
    hats_buffer_printf(&out->text, "%s: {core: foreign, isolation: none, plugin: ", role);
    put_quoted(&out->text, hats_buffer_text(&path));
    hats_buffer_append_text(&out->text, "}, ");
    out->text.failed = out->text.failed || path.failed;
    hats_buffer_free(&path);
}

static void put_extensions(writer *out, const hats_yaml *list, const hats_pipeline *pipeline,
                           hats_stage_filter *keeps) {
    size_t first = 0;
    while (hats_pipeline_stage(pipeline, first++)->role != HATS_ROLE_FRAME) {
    }
    put_start(out, list);
    hats_buffer_append_byte(&out->text, '[');
    for (size_t i = 0; i < list->count; i++) {
        if (keeps(hats_pipeline_stage(pipeline, first + i))) {
            put_node(out, &list->children[i]);
        }
    }
    hats_buffer_append_text(&out->text, "], ");
}

static void put_pipeline(writer *out, const hats_yaml *root, const hats_pipeline *pipeline,
                         hats_stage_filter *keeps) {
    hats_buffer_append_byte(&out->text, '{');
    put_made_up(out, "reader");
    put_made_up(out, "frame");
    for (size_t i = 0; i < root->count; i++) {
        const hats_yaml *member = &root->children[i];
        if (strcmp(member->key, "extensions") == 0) {
            put_extensions(out, member, pipeline, keeps);
        } else if (strcmp(member->key, "reader") != 0 && strcmp(member->key, "checks") != 0 &&
                   strcmp(member->key, "frame") != 0) {
            put_node(out, member);
        }
    }
    hats_buffer_append_byte(&out->text, '}');
}

static hats_pipeline *load(const char *path, const hats_buffer *text, hats_error *error) {
    hats_problem problem = {HATS_EXIT_FAULT, "out of memory"};
    hats_pipeline *pipeline =
        text->failed ? NULL : hats_pipeline_load_text(path, text->data, text->size, &problem);
    if (pipeline == NULL) {
        hats_error_of_problem(error, &problem);
    }
    return pipeline;
}

hats_pipeline *hats_rehearsal_of(const hats_pipeline *pipeline, hats_stage_filter *keeps,
                                 hats_error *error) {
    hats_arena arena = {0};
    hats_bytes text = {0};
    text.data = hats_pipeline_text(pipeline, &text.size);
    const hats_yaml *root = hats_yaml_parse(text, &arena, error);
    writer out = {.line = 1};
    hats_pipeline *rehearsal = NULL;
    if (root != NULL) {
        put_pipeline(&out, root, pipeline, keeps);
        rehearsal = load(hats_pipeline_path(pipeline), &out.text, error);
    }
    hats_buffer_free(&out.text);
    hats_arena_free(&arena);
    return rehearsal;
}

int hats_scratch_with(hats_bytes contents, hats_error *error) {
    int fd = -1;
    if (!hats_scratch_open(&fd, error)) {
        return -1;
    }
    if (hats_fd_write(fd, "a temporary file", contents.data, contents.size, error) &&
        (lseek(fd, 0, SEEK_SET) == 0 || hats_fault(error, "cannot rewind a temporary file"))) {
        return fd;
    }
    close(fd);
    return -1;
}

json_t *hats_rehearse(const hats_pipeline *rehearsal, const char *name, hats_bytes text,
                      const hats_request *request, hats_error *error) {
    const int fd = hats_scratch_with(text, error);
    if (fd < 0) {
        return NULL;
    }
    hats_problem problem;
    hats_input *input = hats_input_adopt(fd, name, &problem);
    if (input == NULL) {
        hats_error_of_problem(error, &problem);
        return NULL;
    }
    json_t *value = hats_run_for_json(rehearsal, input, request, error);
    hats_input_close(input);
    return value;
}
