#include "backlog.h"

#include <stdlib.h>

size_t hats_step_size(const hats_writer_step *step) {
    size_t size = sizeof(hats_backlog_item) + step->source.size + step->event.size +
                  step->loss.size + step->text.size;
    for (size_t i = 0; i < step->mark_count; i++) {
        size += sizeof(hats_writer_mark) + step->marks[i].key.size + step->marks[i].value.size;
    }
    return size;
}

static hats_bytes keep(uint8_t **room, hats_bytes bytes) {
    const hats_bytes kept = {*room, bytes.size};
    if (bytes.size > 0) {
        memcpy(*room, bytes.data, bytes.size);
        *room += bytes.size;
    }
    return kept;
}

hats_backlog_item *hats_backlog_add(hats_backlog *backlog, int64_t time,
                                    const hats_writer_step *step) {
    const size_t size = hats_step_size(step);
    hats_backlog_item *item = malloc(size);
    if (item == NULL) {
        return NULL;
    }
    *item = (hats_backlog_item){.size = size, .time = time, .step = *step};
    uint8_t *room = (uint8_t *)(item->marks + step->mark_count);
    item->step.source = keep(&room, step->source);
    item->step.event = keep(&room, step->event);
    item->step.loss = keep(&room, step->loss);
    item->step.text = keep(&room, step->text);
    item->step.marks = item->marks;
    for (size_t i = 0; i < step->mark_count; i++) {
        item->marks[i].key = keep(&room, step->marks[i].key);
        item->marks[i].value = keep(&room, step->marks[i].value);
    }
    *(backlog->first != NULL ? &backlog->last->next : &backlog->first) = item;
    backlog->last = item;
    backlog->size += size;
    return item;
}

void hats_backlog_drop_first(hats_backlog *backlog) {
    hats_backlog_item *item = backlog->first;
    backlog->first = item->next;
    backlog->size -= item->size;
    free(item);
}
