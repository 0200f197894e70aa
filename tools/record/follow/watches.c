#include "watches.h"

#include "follower.h"
#include "reading.h"

#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    FILE_EVENTS = IN_MODIFY | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF,
    DIRECTORY_EVENTS = IN_CREATE | IN_DELETE | IN_MOVE | IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF,
};

hats_descriptor_link hats_link_to_descriptor(int fd) {
    hats_descriptor_link link;
    (void)snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", fd);
    return link;
}

static int add_watch(hats_watches *watches, int fd, uint32_t events) {
    const int watch = inotify_add_watch(watches->fd, hats_link_to_descriptor(fd).text, events);
    watches->is_lacking |= watch < 0;
    return watch < 0 ? HATS_WATCH_REFUSED : watch;
}

static int compare_streams(const void *a, const void *b) {
    return ((const hats_stream *)a)->watch - ((const hats_stream *)b)->watch;
}

void hats_watch_stream(hats_follower *follower, hats_stream *stream) {
    hats_watches *watches = &follower->watches;
    stream->watch = add_watch(watches, stream->fd, FILE_EVENTS);
    if (stream->watch >= 0) {
        hats_stream *const *entry = tsearch(stream, &watches->streams, compare_streams);
        if (entry == NULL || *entry != stream) {
            stream->watch = HATS_WATCH_REFUSED;
        }
    }
}

void hats_unwatch_stream(hats_follower *follower, hats_stream *stream) {
    if (stream->watch >= 0) {
        (void)tdelete(stream, &follower->watches.streams, compare_streams);
        (void)inotify_rm_watch(follower->watches.fd, stream->watch);
    }
    stream->watch = HATS_WATCH_NOT_TRIED;
}

/* These accept watches, but give no notice of what another machine or process does to them. */
static bool is_remote(int fd) {
    /* As statfs(2) lists them. Older kernel headers lack some of their names. */
    static const uint32_t kinds[] = {
        0x6969,     /* NFS */
        0xff534d42, /* CIFS */
        0xfe534d42, /* SMB2 */
        0x00c36400, /* Ceph */
        0x65735546, /* FUSE */
        0x01021997, /* 9P */
    };
    struct statfs system = {0};
    (void)fstatfs(fd, &system);
    for (size_t i = 0; i < HATS_COUNT(kinds); i++) {
        if ((uint32_t)system.f_type == kinds[i]) {
            return true;
        }
    }
    return false;
}

void hats_watch_directory(hats_follower *follower, int fd, const char *path) {
    hats_watches *watches = &follower->watches;
    const int watch = add_watch(watches, fd, DIRECTORY_EVENTS);
    if (watch < 0) {
        return;
    }
    watches->is_lacking |= is_remote(fd);
    hats_directory_watches *list = &watches->latest;
    hats_directory_watch *grown =
        hats_grow(list->items, &list->capacity, list->count + 1, sizeof *grown);
    list->items = grown != NULL ? grown : list->items;
    char *copy = grown != NULL ? strdup(path) : NULL;
    if (hats_follow_need(follower, copy != NULL)) {
        grown[list->count++] = (hats_directory_watch){watch, copy};
    }
}

/* The watch ends with the file, or becomes its stream's. */
void hats_watch_stranger(hats_follower *follower, int fd) {
    (void)add_watch(&follower->watches, fd, FILE_EVENTS);
}

static int compare_directories(const void *a, const void *b) {
    return ((const hats_directory_watch *)a)->watch - ((const hats_directory_watch *)b)->watch;
}

static const hats_directory_watch *find_directory(const hats_directory_watches *list, int watch) {
    const hats_directory_watch key = {.watch = watch};
    return list->count == 0
               ? NULL
               : bsearch(&key, list->items, list->count, sizeof key, compare_directories);
}

static void empty(hats_directory_watches *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].path);
    }
    free(list->items);
    *list = (hats_directory_watches){0};
}

void hats_watches_renew(hats_watches *watches) {
    hats_directory_watches *latest = &watches->latest;
    if (latest->count > 0) {
        qsort(latest->items, latest->count, sizeof *latest->items, compare_directories);
    }
    for (size_t i = 0; i < watches->directories.count; i++) {
        if (find_directory(latest, watches->directories.items[i].watch) == NULL) {
            (void)inotify_rm_watch(watches->fd, watches->directories.items[i].watch);
        }
    }
    empty(&watches->directories);
    watches->directories = *latest;
    *latest = (hats_directory_watches){0};
}

static bool is_of_interest(const hats_follower *follower, const char *directory,
                           const struct inotify_event *event) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/", directory);
    hats_pattern_place place = {0};
    hats_pattern_place inside = {0};
    hats_place_of_path(&place, &follower->patterns, path);
    hats_place_enter(&place, event->name, (event->mask & IN_ISDIR) == 0, &inside);
    const bool is = inside.count > 0 || hats_place_concerns(&place, event->name);
    hats_place_free(&place);
    hats_place_free(&inside);
    return is;
}

/* Spares a survey for the other files of a busy directory. A directory can have several paths. */
static bool needs_survey(const hats_follower *follower, const struct inotify_event *event) {
    const hats_directory_watches *list = &follower->watches.directories;
    const hats_directory_watch *entry = find_directory(list, event->wd);
    if (entry == NULL || event->len == 0) {
        return (event->mask & IN_IGNORED) == 0 || entry != NULL;
    }
    while (entry > list->items && entry[-1].watch == event->wd) {
        entry--;
    }
    for (; entry < list->items + list->count && entry->watch == event->wd; entry++) {
        if (is_of_interest(follower, entry->path, event)) {
            return true;
        }
    }
    return false;
}

static void take_notice(hats_follower *follower, const struct inotify_event *event) {
    const hats_stream key = {.watch = event->wd};
    hats_stream *const *entry = tfind(&key, &follower->watches.streams, compare_streams);
    if (entry != NULL && (event->mask & IN_MODIFY) != 0) {
        (*entry)->is_unattended |= (*entry)->fd < 0;
        hats_reading_queue(follower, *entry);
    } else if (needs_survey(follower, event)) {
        hats_follow_want_survey(follower, HATS_SURVEY_SOON_MS);
    }
}

void hats_watches_read(hats_follower *follower) {
    _Alignas(struct inotify_event) uint8_t notices[64 * 1024];
    const ssize_t size = read(follower->watches.fd, notices, sizeof notices);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(notices + at);
        take_notice(follower, event);
        at += (ssize_t)(sizeof *event + event->len);
    }
}

void hats_watches_free(hats_watches *watches) {
    empty(&watches->directories);
    empty(&watches->latest);
    if (watches->fd >= 0) {
        (void)close(watches->fd);
    }
}
