#include "dynamic.h"

#include <dlfcn.h>
#include <pthread.h>

/* If one thread forks while another loads or unloads a stage, the child hangs or aborts in its
 * next dlopen. So a fork waits for this. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void hold_back_forks(void) {
    (void)pthread_atfork(lock, unlock, unlock);
}

void *hats_dynamic_open(const char *file, const char **cause) {
    lock();
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    unlock();
    if (handle == NULL) {
        const char *text = dlerror();
        text = text != NULL ? text : "out of memory";
        const size_t size = strlen(file);
        const bool names_file =
            strncmp(text, file, size) == 0 && strncmp(text + size, ": ", 2) == 0;
        *cause = names_file ? text + size + 2 : text;
    }
    return handle;
}

void *hats_dynamic_symbol(void *handle, const char *name) {
    return dlsym(handle, name);
}

void hats_dynamic_close(void *handle) {
    lock();
    dlclose(handle);
    unlock();
}
