#include "wire.h"

enum {
    NUMBER_SIZE = 8
};

size_t hats_wire_begin(hats_buffer *out, hats_wire_type type) {
    const uint8_t head[HATS_WIRE_HEAD_SIZE] = {[HATS_WIRE_HEAD_SIZE - 1] = (uint8_t)type};
    hats_buffer_append(out, head, sizeof head);
    return out->size;
}

bool hats_wire_end(hats_buffer *out, size_t start, size_t limit) {
    if (!out->failed) {
        hats_store_le(out->data + start - HATS_WIRE_HEAD_SIZE, out->size - start,
                      HATS_WIRE_HEAD_SIZE - 1);
    }
    return out->size - start <= limit;
}

void hats_wire_put_number(hats_buffer *out, uint64_t number) {
    hats_buffer_append_le(out, number, NUMBER_SIZE);
}

void hats_wire_put_bytes(hats_buffer *out, const void *data, size_t size) {
    hats_wire_put_number(out, data != NULL ? (uint64_t)size + 1 : 0);
    if (data != NULL) {
        hats_buffer_append(out, data, size);
        hats_buffer_append_byte(out, 0);
    }
}

void hats_wire_put_text(hats_buffer *out, const char *text) {
    hats_wire_put_bytes(out, text, text != NULL ? strlen(text) : 0);
}

void hats_wire_put_sentence(hats_buffer *out, const char *text) {
    hats_wire_put_bytes(out, text, text != NULL ? strnlen(text, HATS_WIRE_MAX_TEXT) : 0);
}

void hats_wire_put_record(hats_buffer *out, const hats_record *record) {
    hats_wire_put_number(out, record->is_malformed);
    hats_wire_put_text(out, record->kind);
    hats_wire_put_text(out, record->label);
    hats_wire_put_number(out, record->id);
    hats_wire_put_number(out, record->index);
    hats_wire_put_number(out, record->line);
}

static bool put_value(hats_buffer *out, const hats_value *value, uint32_t depth) {
    if (value == NULL || value->type > HATS_MAP || depth > HATS_MAX_VALUE_DEPTH ||
        (value->type >= HATS_TEXT && value->size > 0 && value->as.bytes == NULL)) {
        return false;
    }
    hats_wire_put_number(out, value->type);
    hats_wire_put_number(out, value->line);
    if (value->type == HATS_TEXT || value->type == HATS_BYTES) {
        hats_wire_put_bytes(out, value->size > 0 ? value->as.text : "", value->size);
    } else if (value->type != HATS_ABSENT) {
        hats_wire_put_number(out,
                             value->type < HATS_TEXT ? (uint64_t)value->as.integer : value->size);
    }
    bool ok = true;
    for (size_t i = 0; ok && value->type == HATS_LIST && i < value->size; i++) {
        ok = put_value(out, &value->as.items[i], depth + 1);
    }
    for (size_t i = 0; ok && value->type == HATS_MAP && i < value->size; i++) {
        hats_wire_put_text(out, value->as.members[i].name);
        ok = put_value(out, &value->as.members[i].value, depth + 1);
    }
    return ok;
}

bool hats_wire_put_value(hats_buffer *out, const hats_value *value) {
    return put_value(out, value, 1);
}

bool hats_wire_split(hats_bytes *cursor, hats_wire_message *message) {
    hats_bytes rest = *cursor, head;
    if (!hats_take(&rest, HATS_WIRE_HEAD_SIZE, &head) ||
        !hats_take(&rest, hats_wire_body_size(head.data), &message->body)) {
        return false;
    }
    message->type = head.data[HATS_WIRE_HEAD_SIZE - 1];
    *cursor = rest;
    return true;
}

hats_wire_reader hats_wire_read(hats_bytes body, hats_arena *arena) {
    return (hats_wire_reader){.rest = body, .arena = arena, .items_left = body.size / NUMBER_SIZE};
}

uint64_t hats_wire_take_number(hats_wire_reader *in, uint64_t most) {
    hats_bytes taken = {0};
    in->failed = in->failed || !hats_take(&in->rest, NUMBER_SIZE, &taken) ||
                 hats_load_le(taken.data, NUMBER_SIZE) > most;
    return in->failed ? 0 : hats_load_le(taken.data, NUMBER_SIZE);
}

hats_bytes hats_wire_take_bytes(hats_wire_reader *in) {
    const size_t size = (size_t)hats_wire_take_number(in, in->rest.size);
    hats_bytes taken = {0};
    if (size == 0) {
        return taken;
    }
    in->failed = !hats_take(&in->rest, size, &taken) || taken.data[size - 1] != 0;
    return in->failed ? (hats_bytes){0} : (hats_bytes){taken.data, size - 1};
}

const char *hats_wire_take_text(hats_wire_reader *in) {
    return (const char *)hats_wire_take_bytes(in).data;
}

hats_record hats_wire_take_record(hats_wire_reader *in) {
    hats_record record = {.size = sizeof record};
    record.is_malformed = (uint32_t)hats_wire_take_number(in, UINT32_MAX);
    record.kind = hats_wire_take_text(in);
    record.label = hats_wire_take_text(in);
    record.id = hats_wire_take_number(in, UINT64_MAX);
    record.index = hats_wire_take_number(in, UINT64_MAX);
    record.line = hats_wire_take_number(in, UINT64_MAX);
    return record;
}

void *hats_wire_take_array(hats_wire_reader *in, size_t item_size, size_t *count) {
    *count = (size_t)hats_wire_take_number(in, in->items_left);
    in->items_left -= *count;
    void *items = in->failed ? NULL : hats_arena_array(in->arena, *count + 1, item_size);
    if (items == NULL && !in->failed) {
        in->failed = in->is_out_of_memory = true;
        *count = 0;
    }
    return items;
}

static hats_value take_value(hats_wire_reader *in, uint32_t depth) {
    in->failed = in->failed || depth > HATS_MAX_VALUE_DEPTH;
    hats_value value = hats_make((uint32_t)hats_wire_take_number(in, HATS_MAP), 0);
    value.line = hats_wire_take_number(in, UINT64_MAX);
    if (value.type == HATS_TEXT || value.type == HATS_BYTES) {
        const hats_bytes bytes = hats_wire_take_bytes(in);
        value.as.bytes = bytes.data;
        value.size = bytes.size;
    } else if (value.type == HATS_LIST) {
        hats_value *items = hats_wire_take_array(in, sizeof *items, &value.size);
        for (size_t i = 0; i < value.size; i++) {
            items[i] = take_value(in, depth + 1);
        }
        value.as.items = items;
    } else if (value.type == HATS_MAP) {
        hats_member *members = hats_wire_take_array(in, sizeof *members, &value.size);
        for (size_t i = 0; i < value.size; i++) {
            members[i].name = hats_wire_take_text(in);
            members[i].value = take_value(in, depth + 1);
        }
        value.as.members = members;
    } else if (value.type != HATS_ABSENT) {
        value.as.integer = (int64_t)hats_wire_take_number(in, UINT64_MAX);
    }
    return in->failed ? hats_make_absent() : value;
}

hats_value hats_wire_take_value(hats_wire_reader *in) {
    return take_value(in, 1);
}
