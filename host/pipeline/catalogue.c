#include "catalogue.h"

#include "host/run/value.h"
#include "pipeline.h"

#include "catalogue.inc"

static const hats_declaration *const declarations[] = {HATS_ALL_DECLARATIONS};

const hats_plugin *hats_linked_stage(const char *name) {
    static const hats_plugin *const linked[] = {HATS_LINKED_STAGES NULL};
    const hats_plugin *const *stage = linked;
    while (*stage != NULL && strcmp((*stage)->id, name) != 0) {
        stage++;
    }
    return *stage;
}

bool hats_declaration_at(const hats_pipeline *pipeline, size_t index,
                         hats_declaration *declaration) {
    if (index >= (pipeline != NULL ? pipeline->count : HATS_COUNT(declarations))) {
        return false;
    }
    if (pipeline == NULL) {
        *declaration = *declarations[index];
        return true;
    }
    const hats_plugin *plugin = pipeline->slots[index].module.plugin;
    *declaration = (hats_declaration){plugin->id, plugin->options, plugin->codes, plugin->readers};
    return true;
}

const hats_parameter *hats_find_option(const hats_pipeline *pipeline, const char *name,
                                       uint32_t flags) {
    hats_declaration stage;
    for (size_t i = 0; hats_declaration_at(pipeline, i, &stage); i++) {
        for (const hats_parameter *option = stage.options; option != NULL && option->name != NULL;
             option++) {
            if ((name == NULL || strcmp(option->name, name) == 0) &&
                (option->flags & flags) == flags) {
                return option;
            }
        }
    }
    return NULL;
}

const hats_code *hats_find_code(const hats_pipeline *pipeline, const char *code) {
    hats_declaration stage;
    for (size_t i = 0; hats_declaration_at(pipeline, i, &stage); i++) {
        for (const hats_code *row = stage.codes; row != NULL && row->code != NULL; row++) {
            if (hats_bytes_is_any_case(hats_bytes_of(code), row->code)) {
                return row;
            }
        }
    }
    return NULL;
}
