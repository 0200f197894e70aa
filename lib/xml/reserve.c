#include "xml/reserve.h"

#include <libxml/xmlmemory.h>
#include <stdatomic.h>
#include <stdlib.h>

static struct {
    xmlFreeFunc release;
    xmlMallocFunc allocate;
    xmlReallocFunc resize;
    xmlStrdupFunc copy;
} former;

/* Atomic, because a program that embeds us may use libxml2 on other threads meanwhile. */
static void *_Atomic reserve;

static bool give_up_reserve(void) {
    void *held = atomic_exchange(&reserve, NULL);
    const bool was_held = held != NULL;
    free(held);
    return was_held;
}

static void *allocate(size_t size) {
    void *memory = former.allocate(size);
    return memory == NULL && size > 0 && give_up_reserve() ? former.allocate(size) : memory;
}

static void *resize(void *old, size_t size) {
    void *memory = former.resize(old, size);
    return memory == NULL && size > 0 && give_up_reserve() ? former.resize(old, size) : memory;
}

bool hats_xml_reserve_hold(size_t size, hats_error *error) {
    void *held = malloc(size);
    if (held == NULL) {
        return hats_out_of_memory(error);
    }
    atomic_store(&reserve, held);
    xmlMemGet(&former.release, &former.allocate, &former.resize, &former.copy);
    xmlMemSetup(former.release, allocate, resize, former.copy);
    return true;
}

bool hats_xml_reserve_release(hats_error *error) {
    xmlMemSetup(former.release, former.allocate, former.resize, former.copy);
    return give_up_reserve() || hats_out_of_memory(error);
}
