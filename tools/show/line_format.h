/* The ways in which `hats show` writes a line. */
#ifndef HATS_SHOW_LINE_FORMAT_H
#define HATS_SHOW_LINE_FORMAT_H

#include "base/buffer.h"

#include <hats/lines.h>

/* On one line, with what could act on a terminal escaped. */
void hats_line_for_terminal(hats_buffer *out, const hats_line *line);

/* A JSON object and LF. docs/guides/checking-trails.md lists the members. `trail` is a path, or
 * NULL if there is only one. */
void hats_line_as_json(hats_buffer *out, const hats_line *line, const char *trail);

#endif
