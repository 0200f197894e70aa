/* Writes values as YAML, to fit among the lines of a trust file. */
#ifndef HATS_TRUST_WRITER_H
#define HATS_TRUST_WRITER_H

#include "base/buffer.h"

#include <jansson.h>

/* In brackets everything is quoted, so that a file in JSON stays so. */
typedef struct {
    hats_buffer text;
    bool is_flow;
    const char *line_end;
} hats_yaml_writer;

/* Text, a whole number or true. */
void hats_write_scalar(hats_yaml_writer *out, const json_t *value);

/* A member of a map whose keys are indented by `indent`, from its key on. */
void hats_write_member(hats_yaml_writer *out, const char *key, json_t *value, size_t indent);

/* An item of a list, from after its dash. `indent` is that of its keys, if it is a map. */
void hats_write_item(hats_yaml_writer *out, json_t *value, size_t indent);

/* Ends a line, and indents the next. */
void hats_write_new_line(hats_yaml_writer *out, size_t indent);

#endif
