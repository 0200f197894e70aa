/* What pasting and typing do to YAML. libyaml's own messages name none of it. */
#ifndef HATS_YAML_TYPING_MISTAKES_H
#define HATS_YAML_TYPING_MISTAKES_H

#include "base/bytes.h"

typedef struct {
    const char *what; /* to follow "line 3 has"; NULL if there is no slip */
    uint64_t line;
} hats_yaml_typing_mistake;

/* The last slip up to the line on which parsing failed, outside comments and quotes. */
hats_yaml_typing_mistake hats_yaml_typing_mistake_before(hats_bytes file, uint64_t failed_line);

/* A slip that leaves valid YAML, with the stray character as a part of this unquoted text. */
const char *hats_yaml_typing_mistake_in_scalar(hats_bytes text);

#endif
