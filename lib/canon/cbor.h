/* Writes deterministic CBOR (RFC 8949, 4.2.1) into a buffer: definite lengths and shortest heads.
 * The caller writes a map's keys in order. */
#ifndef HATS_CANON_CBOR_H
#define HATS_CANON_CBOR_H

#include "base/buffer.h"

void hats_cbor_uint(hats_buffer *out, uint64_t value);
void hats_cbor_int(hats_buffer *out, int64_t value);
void hats_cbor_bool(hats_buffer *out, bool value);
void hats_cbor_null(hats_buffer *out);
void hats_cbor_bytes(hats_buffer *out, const uint8_t *data, size_t size);
void hats_cbor_sized_text(hats_buffer *out, hats_bytes text);
void hats_cbor_text(hats_buffer *out, const char *text); /* null for NULL */
void hats_cbor_array(hats_buffer *out, size_t items);
void hats_cbor_map(hats_buffer *out, size_t pairs);
void hats_cbor_tag(hats_buffer *out, uint64_t tag);

#endif
