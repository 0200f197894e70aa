/* Uses the shared library as another program would: trail_user TRAIL SCENE. It checks what the
 * calls return, and test_messages.py checks the trail. */
#include <hats/trail.h>

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(condition) check(condition, __LINE__)

enum {
    THREADS = 4,
    MESSAGES = 500,
    MIB = 1024 * 1024,
    LARGE = 2 * MIB + 5,
};

static const char *directory;
static hats_producer_trail *trail;
static _Thread_local hats_producer_error error;
static atomic_int notes;

static void check(bool holds, int line) {
    if (!holds) {
        (void)fprintf(stderr, "line %d; the last error was: %s\n", line, error.message);
        _exit(1);
    }
}

static bool says(const char *words) {
    return error.kind == HATS_PRODUCER_ERROR && strstr(error.message, words) != NULL;
}

static bool says_not_yet(const char *words) {
    return error.kind == HATS_PRODUCER_TRAIL_NOT_YET && strstr(error.message, words) != NULL;
}

static void note(void *context, const char *text) {
    (void)context;
    notes += strstr(text, "alarm disk") != NULL;
}

static bool open_with(hats_producer_trail_options options) {
    options.size = sizeof options;
    trail = hats_producer_trail_open(directory, &options, &error);
    return trail != NULL;
}

static void open_plainly(void) {
    trail = hats_producer_trail_open(directory, NULL, &error);
    CHECK(trail != NULL);
}

static bool add(const char *message) {
    return hats_producer_trail_add(trail, "app", message, strlen(message), &error);
}

static bool add_filled(char letter, size_t size) {
    char *message = malloc(size);
    CHECK(message != NULL);
    memset(message, letter, size);
    const bool ok = hats_producer_trail_add(trail, "app", message, size, &error);
    free(message);
    return ok;
}

static bool await(int32_t timeout_ms) {
    return hats_producer_trail_wait(trail, timeout_ms, &error);
}

static bool finish(void) {
    return hats_producer_trail_close(trail, &error);
}

static void shapes(void) {
    open_plainly();
    CHECK(add("two\nlines\n") && hats_producer_trail_add(trail, "app", NULL, 0, &error));
    CHECK(hats_producer_trail_add(trail, "other", "\0\xff", 2, &error));
    CHECK(add_filled('a', MIB - 1) && add_filled('b', MIB) && finish());
}

static void *speak(void *context) {
    const char letter = *(const char *)context;
    for (int i = 0; i < MESSAGES; i++) {
        char message[32];
        (void)snprintf(message, sizeof message, "%c %d", letter, i);
        CHECK(add(message));
        CHECK(i % 100 != 7 || await(-1));
        CHECK(i % 250 != 9 || add_filled(letter, LARGE));
    }
    return NULL;
}

static void threads(void) {
    static char letters[] = "abcd";
    pthread_t speakers[THREADS];
    open_plainly();
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&speakers[i], NULL, speak, &letters[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(speakers[i], NULL);
    }
    CHECK(finish());
}

static void crash(void) {
    open_plainly();
    CHECK(await(0) && add("durable") && await(-1));
    (void)raise(SIGKILL);
}

/* Until standard input ends. */
static void linger(void) {
    (void)getchar();
}

static void idle(void) {
    CHECK(open_with((hats_producer_trail_options){.segment_ms = 300}) && add("unasked"));
    linger();
    CHECK(finish());
}

static void orphan(void) {
    int ready[2];
    char sign = 0;
    open_plainly();
    CHECK(add("before") && pipe(ready) == 0);
    if (fork() == 0) {
        CHECK(!add("child") && says("child") && !await(-1) && says("child") && finish());
        CHECK(write(ready[1], "!", 1) == 1);
        linger();
        _exit(0);
    }
    close(ready[1]);
    CHECK(read(ready[0], &sign, 1) == 1);
    CHECK(hats_producer_trail_open(directory, NULL, &error) == NULL && says("already running"));
    CHECK(add("after") && await(-1));
    (void)raise(SIGKILL);
}

static void limit_files(rlim_t size) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void full(void) {
    CHECK(open_with(
        (hats_producer_trail_options){.flags = HATS_PRODUCER_TRAIL_FAIL_WHEN_FULL, .note = note}));
    limit_files(16);
    CHECK(add("first") && !await(50) && says_not_yet("not durable"));
    int accepted = 0;
    while (add_filled('x', MIB - 1)) {
        CHECK(++accepted < 40);
    }
    CHECK(says_not_yet("not added"));
    limit_files(RLIM_INFINITY);
    CHECK(await(-1) && notes == 2);
    (void)printf("%d\n", accepted);
    limit_files(16);
    CHECK(add("lost") && !finish() && says("too large"));
    limit_files(RLIM_INFINITY);
}

/* The trail's key is locked.key, and other.key is another. */
static void refusals(void) {
    static char long_name[HATS_PRODUCER_TRAIL_MAX_SOURCE + 2];
    memset(long_name, 'n', sizeof long_name - 1);
    hats_secret_key *ours = hats_producer_key_open("locked.key", "words", &error);
    hats_secret_key *other = hats_producer_key_open("other.key", NULL, &error);
    CHECK(ours != NULL && other != NULL);
    CHECK(hats_producer_trail_open("absent", NULL, &error) == NULL && says("hats trail init"));
    CHECK(hats_producer_trail_open(directory, &(hats_producer_trail_options){0}, &error) == NULL);
    CHECK(says("`size`") && !open_with((hats_producer_trail_options){.flags = 2}));
    CHECK(!open_with((hats_producer_trail_options){.segment_ms = -1}) && says("24 hours"));
    CHECK(!open_with((hats_producer_trail_options){0}) && says("passphrase"));
    CHECK(!open_with((hats_producer_trail_options){.key = other}) && says("not the trail's"));
    CHECK(finish() && open_with((hats_producer_trail_options){.passphrase = "words"}) && finish());
    CHECK(open_with((hats_producer_trail_options){.key = ours}) && chdir("/") == 0);
    CHECK(!hats_producer_trail_add(trail, "", "x", 1, &error) && says("source"));
    CHECK(!hats_producer_trail_add(trail, long_name, "x", 1, &error) && says("source"));
    CHECK(!hats_producer_trail_add(trail, "app", "x", SIZE_MAX, &error) && says("256 MiB"));
    CHECK(add("still works") && finish());
    hats_producer_key_close(ours);
    hats_producer_key_close(other);
}

static void *speak_until_refused(void *context) {
    atomic_int *accepted = context;
    while (add("racing")) {
        CHECK(++*accepted % 64 != 0 || await(-1));
    }
    CHECK(says("closed") && hats_producer_trail_finish(trail, &error) && await(-1));
    return NULL;
}

/* Makes a second trail, and finishes it under threads that are adding. */
static void race(void) {
    hats_producer_trail_plan plan = {.size = sizeof plan, .name = "made"};
    CHECK(!hats_producer_trail_create("made", &plan, &error) && says("either"));
    plan.public_key_path = "made.pub.json";
    CHECK(!hats_producer_trail_create("absent/made", &plan, &error) && says("create"));
    CHECK(hats_producer_trail_create("made", &plan, &error));
    directory = "made";
    open_plainly();
    atomic_int accepted = 0;
    pthread_t speakers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&speakers[i], NULL, speak_until_refused, &accepted) == 0);
    }
    while (accepted < MESSAGES) {
        usleep(1000);
    }
    CHECK(hats_producer_trail_finish(trail, &error));
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(speakers[i], NULL);
    }
    CHECK(finish());
    (void)printf("%d\n", accepted);
}

static void open_for_sigterm(void) {
    CHECK(open_with((hats_producer_trail_options){.flags = HATS_PRODUCER_TRAIL_SEAL_ON_SIGTERM}));
}

static void terminated_child(void) {
    int status = 0;
    open_for_sigterm();
    const pid_t child = fork();
    if (child == 0) {
        (void)raise(SIGTERM);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    CHECK(WTERMSIG(status) == SIGTERM && add("alive") && finish());
}

static void *speak_for_ever(void *context) {
    atomic_int *accepted = context;
    while (add("accepted") && write(STDOUT_FILENO, ".", 1) == 1) {
        ++*accepted;
    }
    CHECK(false);
    return NULL;
}

static void terminated(void) {
    atomic_int accepted = 0;
    pthread_t speaker;
    open_for_sigterm();
    CHECK(pthread_create(&speaker, NULL, speak_for_ever, &accepted) == 0);
    while (accepted < MESSAGES) {
        usleep(1000);
    }
    struct timespec before, after;
    CHECK(clock_gettime(CLOCK_MONOTONIC, &before) == 0 && raise(SIGTERM) == 0);
    CHECK(clock_gettime(CLOCK_MONOTONIC, &after) == 0 &&
          after.tv_sec > before.tv_sec); /* only slow sealing gets here */
    pthread_join(speaker, NULL);
}

static struct sigaction replaced;
static atomic_int sigterms;

static void count_sigterm(int number) {
    sigterms++;
    if (replaced.sa_handler != SIG_DFL) {
        replaced.sa_handler(number);
    }
}

/* The program's handler is set after opening one trail, and so before opening the next. */
static void handled(void) {
    const struct sigaction own = {.sa_handler = count_sigterm};
    for (int round = 1; round <= 2; round++) {
        open_for_sigterm();
        CHECK(round == 2 || sigaction(SIGTERM, &own, &replaced) == 0);
        CHECK(raise(SIGTERM) == 0 && sigterms == round && add("alive") && await(-1) && finish());
    }
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"shapes", shapes},         {"threads", threads},
                  {"crash", crash},           {"idle", idle},
                  {"orphan", orphan},         {"full", full},
                  {"refusals", refusals},     {"race", race},
                  {"terminated", terminated}, {"child", terminated_child},
                  {"handled", handled}};
    for (size_t i = 0; argc == 3 && i < sizeof scenes / sizeof scenes[0]; i++) {
        if (strcmp(scenes[i].name, argv[2]) == 0) {
            directory = argv[1];
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
