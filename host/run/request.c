#include "request.h"

static bool is_filled_in(const hats_request *request) {
    for (size_t i = 0; i < request->argument_count; i++) {
        if (request->arguments == NULL || request->arguments[i].name == NULL) {
            return false;
        }
    }
    for (size_t i = 0; i < request->file_count; i++) {
        const hats_memory_file *file = request->files != NULL ? &request->files[i] : NULL;
        if (file == NULL || file->name == NULL || (file->data == NULL && file->size > 0)) {
            return false;
        }
    }
    return true;
}

bool hats_request_take(const hats_request *given, hats_request *whole, hats_error *error) {
    *whole = (hats_request){0};
    if (given == NULL ||
        given->size < offsetof(hats_request, logical_time) + sizeof given->logical_time) {
        return hats_fault(error, "the request's size is not set");
    }
    memcpy(whole, given, given->size < sizeof *whole ? given->size : sizeof *whole);
    whole->size = sizeof *whole;
    return is_filled_in(whole) ||
           hats_fail(error, "the request has NULL for a list, a name or the data of a file");
}

size_t hats_times_given(const hats_request *request, const char *option) {
    size_t times = 0;
    for (size_t i = 0; i < request->argument_count; i++) {
        times += strcmp(request->arguments[i].name, option) == 0;
    }
    return times;
}

const hats_memory_file *hats_file_in_memory(const hats_request *request, const char *path) {
    for (size_t i = 0; i < request->file_count; i++) {
        if (strcmp(request->files[i].name, path) == 0) {
            return &request->files[i];
        }
    }
    return NULL;
}
