/* Verifier keys, which are written NAME+ID+KEY. Nothing here needs OpenSSL's providers. */
#ifndef HATS_NOTE_KEY_H
#define HATS_NOTE_KEY_H

#include "note/ed25519.h"
#include "note/note.h"

typedef enum {
    HATS_NOTE_LOG_KEY = 0x01,     /* Ed25519, over the text */
    HATS_NOTE_WITNESS_KEY = 0x04, /* Ed25519, over a time and the text: a cosignature */
} hats_note_key_type;

enum {
    HATS_NOTE_MAX_NAME = 255
};

/* A plain value, which needs no release. */
typedef struct {
    char name[HATS_NOTE_MAX_NAME + 1];
    hats_note_key_type type;
    uint8_t id[HATS_NOTE_ID_SIZE];
    uint8_t public_key[HATS_ED25519_KEY_SIZE];
} hats_note_key;

/* Fails if the name is not fit for a key. */
HATS_MUST_USE bool hats_note_key_make(hats_bytes name, hats_note_key_type type,
                                      const uint8_t public_key[HATS_ED25519_KEY_SIZE],
                                      hats_note_key *key, hats_error *error);

/* Refuses a key of another type than `type`. A byte order mark, and white space around it, are
 * ignored. */
HATS_MUST_USE bool hats_note_key_parse(hats_bytes text, hats_note_key_type type, hats_note_key *key,
                                       hats_error *error);

void hats_note_key_append(hats_buffer *out, const hats_note_key *key);

/* Whether the line has the key's name and id. */
bool hats_note_line_is_of(const hats_note_line *line, const hats_note_key *key);

#endif
