/* Keeps text from evidence from acting on whatever shows it. */
#ifndef HATS_BASE_ESCAPE_H
#define HATS_BASE_ESCAPE_H

#include "base/buffer.h"

/* Controls, line separators, direction marks and characters that take no room. */
bool hats_is_invisible(uint32_t code_point);

/* Appends `text` on one line, with bytes that are not UTF-8 as \xNN and invisible characters as
 * \u{N}. The result is valid UTF-8, and escaping it again changes nothing. */
void hats_escape_terminal(hats_buffer *out, hats_bytes text);

/* Appends `text` with only the bytes that are not UTF-8 written as \xNN, for a JSON string. */
void hats_escape_invalid_utf8(hats_buffer *out, hats_bytes text);

/* The start of `text`, escaped for a terminal and with "..." where it was cut, for use within one
 * expression: hats_excerpt(name).text */
typedef struct {
    char text[128];
} hats_excerpt_text;

hats_excerpt_text hats_excerpt(hats_bytes text);

#endif
