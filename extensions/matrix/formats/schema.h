/* The members of an intent and of a plan. Their canonical JSON depends on these. */
#ifndef HATS_MATRIX_FORMATS_SCHEMA_H
#define HATS_MATRIX_FORMATS_SCHEMA_H

typedef enum {
    HATS_SCHEMA_TEXT = 0,
    HATS_SCHEMA_FLOAT,
    HATS_SCHEMA_INTEGER,
    HATS_SCHEMA_BOOL,
    HATS_SCHEMA_HASH, /* the document's own, which is not hashed */
    HATS_SCHEMA_TEXTS,
    HATS_SCHEMA_TEXT_MAP,
    HATS_SCHEMA_OBJECTS,
    HATS_SCHEMA_OBJECT,            /* written if it is present */
    HATS_SCHEMA_OBJECT_ALWAYS,     /* written even if it is absent */
    HATS_SCHEMA_OBJECT_IF_ANYTHING /* written if one of its members is */
} hats_schema_type;

/* Lists of members are sorted by name, and end with a NULL name. */
typedef struct hats_schema_member {
    const char *name;
    hats_schema_type type;
    const struct hats_schema_member *members;
} hats_schema_member;

enum {
    HATS_SCHEMA_MAX_MEMBERS = 20
};

extern const hats_schema_member *const hats_intent_schema;
extern const hats_schema_member *const hats_plan_schema;

#endif
