/* POSIX threads for a program that can have only one. No thread can be started, which every caller
 * meets by doing the work itself. So locks have nothing to do, and a wait could never end. */
#ifndef HATS_WEB_POSIX_PTHREAD_H
#define HATS_WEB_POSIX_PTHREAD_H

#include <errno.h>
#include <stdlib.h>

/* The C library has the types, and none of the functions. */
#include <sys/types.h>

#define PTHREAD_MUTEX_INITIALIZER \
    { 0 }
#define PTHREAD_ONCE_INIT 0

static inline int hats_nothing_to_do(const volatile void *object) {
    (void)object;
    return 0;
}

#define pthread_attr_init(attributes) hats_nothing_to_do(attributes)
#define pthread_attr_setstacksize(attributes, size) hats_nothing_to_do(attributes)
#define pthread_attr_destroy(attributes) hats_nothing_to_do(attributes)
#define pthread_mutex_init(mutex, attributes) hats_nothing_to_do(mutex)
#define pthread_mutex_lock(mutex) hats_nothing_to_do(mutex)
#define pthread_mutex_unlock(mutex) hats_nothing_to_do(mutex)
#define pthread_mutex_destroy(mutex) hats_nothing_to_do(mutex)
#define pthread_cond_init(condition, attributes) hats_nothing_to_do(condition)
#define pthread_cond_broadcast(condition) hats_nothing_to_do(condition)
#define pthread_cond_destroy(condition) hats_nothing_to_do(condition)
#define pthread_cond_wait(condition, mutex) abort()
#define pthread_join(thread, result) abort()

static inline int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                 void *(*start)(void *), void *argument) {
    (void)thread;
    (void)attributes;
    (void)start;
    (void)argument;
    return EAGAIN;
}

static inline int pthread_once(pthread_once_t *has_run, void (*function)(void)) {
    if (*has_run == 0) {
        *has_run = 1;
        function();
    }
    return 0;
}

#endif
