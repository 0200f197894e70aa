#include "format.h"

#include "base/hex.h"
#include "canon/time.h"
#include "keys/file.h"

#include <inttypes.h>

/* A bundle's text has no control characters, so only these two need an escape. */
static void append_member(hats_buffer *out, int32_t indent, const char *name, const char *text) {
    hats_buffer_printf(out, "\n%*s\"%s\": \"", indent, "", name);
    for (; *text != '\0'; text++) {
        if (*text == '"' || *text == '\\') {
            hats_buffer_append_byte(out, '\\');
        }
        hats_buffer_append_byte(out, (uint8_t)*text);
    }
    hats_buffer_append_text(out, "\",");
}

static void close_list(hats_buffer *out, const char *closing) {
    if (!out->failed) {
        hats_buffer_truncate(out, out->size - strlen(","));
    }
    hats_buffer_append_text(out, closing);
}

void hats_format_header(hats_buffer *out, const hats_bundle_header *header) {
    hats_buffer_append_text(out, "{");
    append_member(out, 2, "schema_version", "1.0.0");
    append_member(out, 2, "bundle_id", hats_uuid_format(header->bundle_id).text);
    append_member(out, 2, "session_id", header->session_id);
    append_member(out, 2, "tenant_id", header->tenant_id);
    append_member(out, 2, "created_at", hats_time_format(header->created_at).text);
    if (header->attribute_count > 0) {
        hats_buffer_append_text(out, "\n  \"attributes\": {");
        for (size_t i = 0; i < header->attribute_count; i++) {
            append_member(out, 4, header->attributes[i].name, header->attributes[i].value);
        }
        close_list(out, "\n  },");
    }
    hats_buffer_append_text(out, "\n  \"keys\": [");
    for (size_t i = 0; i < header->key_count; i++) {
        hats_buffer_append_text(out, i == 0 ? "\n    " : ",\n    ");
        hats_public_key_format(out, &header->keys[i], 4);
    }
    hats_buffer_append_text(out, "\n  ],\n  \"nodes\": [");
}

static void append_signer(hats_buffer *out, int32_t indent, const hats_signed_by *signer) {
    append_member(out, indent, "key_id", hats_hex32(signer->key_id).text);
    hats_buffer_printf(out, "\n%*s\"signatures\": ", indent, "");
    hats_triple_format(out, signer->parts, indent);
}

void hats_format_node(hats_buffer *out, const hats_node_body *body,
                      const uint8_t hash[HATS_HASH_SIZE], const hats_bytes *lines,
                      const hats_signed_by *signer) {
    hats_buffer_printf(out, "%s\n    {\n      \"node_index\": %" PRIu64 ",",
                       body->node_index == 0 ? "" : ",", body->node_index);
    append_member(out, 6, "action_type", body->action_type);
    append_member(out, 6, "payload_hash", hats_hex32(body->payload_hash).text);
    append_member(out, 6, "timestamp", hats_time_format(body->timestamp).text);
    append_member(out, 6, "predecessor_hash", hats_hex32(body->predecessor_hash).text);
    append_member(out, 6, "node_hash", hats_hex32(hash).text);
    if (lines != NULL) {
        hats_buffer_append_text(out, "\n      \"lines\": \"");
        hats_hex_append(out, lines->data, lines->size);
        hats_buffer_append_text(out, "\",");
    }
    append_signer(out, 6, signer);
    hats_buffer_append_text(out, "\n    }");
}

void hats_format_seal(hats_buffer *out, uint64_t node_count, const hats_signed_by *signer) {
    hats_buffer_printf(out, "\n  ],\n  \"seal\": {\n    \"node_count\": %" PRIu64 ",", node_count);
    append_signer(out, 4, signer);
    hats_buffer_append_text(out, "\n  }\n}\n");
}
