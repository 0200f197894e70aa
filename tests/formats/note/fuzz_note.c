/* Notes, checkpoints, requests and verifier keys: what is read is written back the same. */
#include "fuzz.h"
#include "note/request.h"
#include "note/signature.h"

#include <stdlib.h>

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static void try_key(hats_bytes input, hats_note_key_type type) {
    hats_note_key key, again;
    hats_error error;
    if (hats_note_key_parse(input, type, &key, &error)) {
        hats_buffer text = {0};
        hats_note_key_append(&text, &key);
        require(hats_note_key_parse(hats_buffer_bytes(&text), type, &again, &error));
        require(memcmp(key.public_key, again.public_key, sizeof key.public_key) == 0);
        hats_buffer_free(&text);
    }
}

/* The first line is judged as that of a key which has its name and id, but which signed nothing. */
static void try_lines(const hats_signed_note *note) {
    static const uint8_t base_point[HATS_ED25519_KEY_SIZE + 1] = "Xfffffffffffffffffffffffffffffff";
    hats_bytes rest = note->lines;
    hats_note_line line;
    hats_note_key key;
    hats_note_signature signature;
    hats_error error;
    require(hats_note_take_line(&rest, &line));
    if (hats_note_key_make(line.name, HATS_NOTE_WITNESS_KEY, base_point, &key, &error)) {
        memcpy(key.id, line.id, sizeof key.id);
        require(hats_note_verify(note, &key, &signature, &error));
        require(signature.verdict == HATS_NOTE_INVALID);
    }
}

static void try_request(hats_bytes input) {
    hats_note_request request;
    hats_error error;
    if (hats_note_request_read(input, &request, &error)) {
        hats_buffer start = {0};
        hats_note_request_append_start(&start, request.old_size, &request.proof);
        require(request.note.text.data == input.data + start.size);
        require(memcmp(start.data, input.data, start.size) == 0);
        hats_buffer_free(&start);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes input = {data, size};
    hats_signed_note note;
    hats_note_checkpoint strict, lenient;
    hats_error error;
    try_request(input);
    try_key(input, HATS_NOTE_LOG_KEY);
    try_key(input, HATS_NOTE_WITNESS_KEY);
    const bool is_parsed = hats_note_checkpoint_parse(input, &lenient, &error);
    if (hats_note_checkpoint_read(input, &note, &strict, &error)) {
        hats_buffer text = {0};
        hats_note_checkpoint_append(&text, &strict);
        require(text.size <= note.text.size && memcmp(text.data, data, text.size) == 0);
        require(strict.has_extensions == (text.size < note.text.size));
        require(!is_parsed || lenient.size == strict.size);
        hats_buffer_free(&text);
        try_lines(&note);
    }
    return 0;
}
