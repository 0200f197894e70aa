/* Offers the input to the readers of entries, checkpoints, receipts and public keys. */
#include "fuzz.h"
#include "tools/journal/entry.h"
#include "tools/journal/envelope.h"
#include "tools/journal/receipt.h"

#include <stdlib.h>

/* An entry that is accepted has no other encoding, and can be shown. */
static void read_entry(hats_bytes input) {
    hats_journal_entry entry;
    hats_journal_envelope envelope;
    hats_error error;
    if (!hats_journal_entry_read(input, &entry, &error)) {
        return;
    }
    hats_buffer again = {0};
    hats_journal_entry_write(&entry, &again);
    json_t *shown = hats_journal_entry_show(input, &error);
    if (shown == NULL || !hats_journal_envelope_read(input, &envelope, &error) ||
        !hats_bytes_equal(hats_buffer_bytes(&again), envelope.payload)) {
        abort();
    }
    json_decref(shown);
    hats_buffer_free(&again);
}

/* Nobody has signed anything with this key. */
static void read_proofs(hats_bytes input) {
    static const uint8_t stranger[HATS_ED25519_KEY_SIZE] = {9, 1};
    hats_ed25519_key key = {0};
    hats_checkpoint checkpoint;
    hats_receipt receipt = {0};
    hats_error error;
    if (!hats_ed25519_of_public(&key, stranger, &error) ||
        (hats_checkpoint_read(input, &checkpoint, &error) &&
         hats_checkpoint_verify(&checkpoint, &key, &error)) ||
        (hats_receipt_read(input, &receipt, &error) &&
         hats_receipt_verify(&receipt, &key, &checkpoint, &error))) {
        abort();
    }
    hats_receipt_free(&receipt);
    hats_ed25519_free(&key);
}

static void read_key(hats_bytes input) {
    hats_buffer text = {0};
    hats_ed25519_key key = {0};
    hats_error error;
    hats_buffer_append(&text, input.data, input.size);
    if (hats_verifier_key_read(hats_buffer_text(&text), &key, &error) && key.handle == NULL) {
        abort();
    }
    hats_ed25519_free(&key);
    hats_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hats_bytes input = {data, size};
    read_entry(input);
    read_proofs(input);
    read_key(input);
    return 0;
}
