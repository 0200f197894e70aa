/* A stage that does what no stage should. The setting `does` says what, `to` gives it a path, a
 * port or a count, and `in` names the function (batch by default), or is "each" for every record.
 * Built with EARLY_DEED and EARLY_TARGET, it does so in a constructor. */
#include <hats/stage.h>

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    WORKER_SOCKET = 3
};

typedef struct {
    hats_stage *stage;
    const hats_record *record;
    const char *deed;
    const char *target;
    const char *function;
} unruly;

static hats_rc warn(const unruly *self, const char *code, const char *actual) {
    return hats_report(self->stage, (hats_finding){.severity = HATS_WARNING,
                                                   .code = code,
                                                   .record = self->record,
                                                   .actual = actual,
                                                   .message = "Unruly."});
}

static void crash(const unruly *self) {
    (void)self;
    static uint8_t *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static void give_last_words(const unruly *self) {
    (void)self;
    fputs("the sky \033[31mfell\n", stderr);
    abort();
}

static void leave(const unruly *self) {
    (void)self;
    exit(0);
}

static void spin(const unruly *self) {
    (void)self;
    for (volatile bool goes_on = true; goes_on;) {
    }
}

static void chatter(const unruly *self) {
    while (self->target != NULL) {
        fputs("still here\n", stderr);
        hats_answer(self->stage, HATS_INTACT, HATS_YES, "still here");
    }
}

/* It would make do without, and pass. */
static void eat_memory(const unruly *self) {
    static void *volatile last;
    for (uint64_t left = strtoull(self->target, NULL, 10); left > 0; left--) {
        last = malloc(1024 * 1024);
        if (last == NULL) {
            return;
        }
        memset(last, 1, 1024 * 1024);
    }
}

static void flood(const unruly *self) {
    for (uint64_t left = strtoull(self->target, NULL, 10); left > 0; left--) {
        warn(self, "FLOOD", NULL);
    }
}

static void flood_codes(const unruly *self) {
    for (uint32_t left = (uint32_t)strtoul(self->target, NULL, 10); left > 0; left--) {
        char code[32];
        snprintf(code, sizeof code, "CODE_%u_%u", (uint32_t)self->record->index, left);
        warn(self, code, NULL);
    }
}

/* Findings of 6 KB, few enough for any one call, and all of them kept. */
static void flood_slowly(const unruly *self) {
    char code[32], text[2048] = "";
    memset(text, 'x', sizeof text - 1);
    for (uint32_t i = 0; i < 3000; i++) {
        snprintf(code, sizeof code, "CODE_%u_%u", (uint32_t)self->record->index, i / 1000);
        hats_report(self->stage, (hats_finding){.severity = HATS_WARNING,
                                                .code = code,
                                                .record = self->record,
                                                .expected = text,
                                                .actual = text,
                                                .message = text});
    }
}

/* The first record takes longest, so that with threads a later one is the first to fail. */
static void give_up_by_record(const unruly *self) {
    for (volatile uint32_t i = 0; self->record->index == 0 && i < 20000000; i++) {
    }
    hats_give_up(self->stage, self->record->index == 0 ? "at the first" : "at a later one");
}

/* Two stages of this file share it, if neither is isolated. */
static atomic_bool has_released_first;

static void hold_first(const unruly *self) {
    if (self->record->index == 0) {
        usleep(100000);
        has_released_first = true;
    }
}

static void mind_overtaking(const unruly *self) {
    if (!has_released_first) {
        hats_give_up(self->stage, "a later batch came first");
    }
}

static void use_calendar(const unruly *self) {
    struct tm parts = {.tm_year = 126, .tm_mon = 1, .tm_mday = 29, .tm_hour = 14};
    const time_t time = timegm(&parts);
    char text[32] = "";
    perror("by the way");
    if (gmtime_r(&time, &parts) != NULL && strftime(text, sizeof text, "%F %T", &parts) > 0) {
        warn(self, "DATE", text);
    }
}

static void print(const unruly *self) {
    (void)self;
    for (uint32_t i = 0; i < 20000; i++) {
        printf("{\"status\": \"NOISE\"} %u\n", i);
        fputs("NOISE\n", stderr);
    }
    fflush(stdout);
}

static void scribble(const unruly *self) {
    const hats_value *hash = hats_field(self->stage, self->record, "node_hash");
    memset((uint8_t *)hash->as.bytes, 'x', hash->size);
    memset((char *)self->record->label, 'x', strlen(self->record->label));
    ((hats_record *)self->record)->id = 77;
    warn(self, "SCRIBBLED", self->record->label);
}

static void create_file(const unruly *self) {
    close(open(self->target, O_WRONLY | O_CREAT, 0600));
}

/* In the dynamic loader's own manner, which leaves only Landlock to refuse it. */
static void read_file(const unruly *self) {
    if (open(self->target, O_RDONLY | O_CLOEXEC) >= 0) {
        abort();
    }
}

static void connect_to_port(const unruly *self) {
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port =
                                            htons((uint16_t)strtoul(self->target, NULL, 10)),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    (void)connect(fd, (const struct sockaddr *)&address, sizeof address);
    close(fd);
}

static void start_process(const unruly *self) {
    (void)self;
    if (fork() == 0) {
        _exit(0);
    }
}

static void send_signal(const unruly *self) {
    (void)self;
    kill(getpid(), 0);
}

static void write_descriptor(const unruly *self) {
    warn(self, "WROTE", write((int)strtol(self->target, NULL, 10), "x", 1) == 1 ? "yes" : "no");
}

static void read_environment(const unruly *self) {
    warn(self, "ENVIRONMENT", environ[0]);
}

static void read_unset_memory(const unruly *self) {
    uint8_t *volatile fresh = calloc(1, 40);
    free(fresh);
    fresh = malloc(40);
    char text[8];
    snprintf(text, sizeof text, "%u", fresh != NULL ? fresh[32] : 0U); /* NOLINT */
    free(fresh);
    warn(self, "UNSET", text);
}

/* The target is hex. */
static void send_bytes(const unruly *self) {
    for (const char *digits = self->target; digits[0] != '\0'; digits += 2) {
        const uint8_t byte = (uint8_t)strtoul((const char[]){digits[0], digits[1], 0}, NULL, 16);
        if (write(WORKER_SOCKET, &byte, 1) != 1) {
            return;
        }
    }
}

static void name_own_path(const unruly *self) {
    const hats_value path = hats_make_text(self->target);
    hats_value contents;
    self->stage->host->read_file(self->stage, &path, 100, &contents);
}

static void read_undeclared(const unruly *self) {
    hats_field(self->stage, self->record, "signatures");
}

static void set_frame(const unruly *self) {
    const uint8_t zeros[32] = {0};
    self->stage->host->set_frame(self->stage, zeros, 1, zeros, HATS_STATUS_VERIFIED);
}

static void give_odd_facts(const unruly *self) {
    const hats_member odd[] = {{"nul", hats_make_sized_text("a\0b", 3)},
                               {"not \xff text", hats_make_text("\xff\033")},
                               {"time", hats_make_time(INT64_MIN)}};
    hats_add_fact(self->stage, "odd", hats_make_map(odd, 3));
    hats_report(self->stage, (hats_finding){.severity = HATS_WARNING,
                                            .code = "ODD",
                                            .line = UINT64_MAX,
                                            .message = "\xff\033[2J"});
}

static hats_rc act(const unruly *self, const char *function) {
    static const struct {
        const char *name;
        void (*run)(const unruly *);
    } deeds[] = {
        {"crash", crash},
        {"abort", give_last_words},
        {"exit", leave},
        {"spin", spin},
        {"chatter", chatter},
        {"eat", eat_memory},
        {"flood", flood},
        {"flood-codes", flood_codes},
        {"flood-slowly", flood_slowly},
        {"give-up", give_up_by_record},
        {"hold-first", hold_first},
        {"mind-overtaking", mind_overtaking},
        {"calendar", use_calendar},
        {"print", print},
        {"scribble", scribble},
        {"create", create_file},
        {"read", read_file},
        {"connect", connect_to_port},
        {"fork", start_process},
        {"signal", send_signal},
        {"write", write_descriptor},
        {"environment", read_environment},
        {"unset", read_unset_memory},
        {"send", send_bytes},
        {"own-path", name_own_path},
        {"undeclared", read_undeclared},
        {"frame", set_frame},
        {"odd", give_odd_facts},
    };
    for (size_t i = 0; i < sizeof deeds / sizeof deeds[0]; i++) {
        if (strcmp(self->function, function) == 0 && strcmp(self->deed, deeds[i].name) == 0) {
            deeds[i].run(self);
        }
    }
    return HATS_OK;
}

#ifdef EARLY_DEED
__attribute__((constructor)) static void act_early(void) {
    act(&(unruly){.deed = EARLY_DEED, .target = EARLY_TARGET, .function = ""}, "");
}
#endif

static const char *setting_or(hats_stage *stage, const char *name, const char *otherwise) {
    const hats_value *value = hats_setting(stage, name);
    return value->type == HATS_TEXT ? value->as.text : otherwise;
}

static hats_rc open_stage(hats_stage *stage, void **instance) {
    unruly *self = *instance = malloc(sizeof *self);
    if (self == NULL) {
        return HATS_FAULT;
    }
    *self = (unruly){stage, NULL, setting_or(stage, "does", ""), setting_or(stage, "to", ""),
                     setting_or(stage, "in", "batch")};
    return act(self, "open");
}

static hats_rc take_batch(hats_stage *stage, void *instance, const hats_record *const *records,
                          size_t count) {
    (void)stage;
    unruly now = *(const unruly *)instance;
    for (size_t i = 0; i < count; i++) {
        now.record = records[i];
        act(&now, "each");
    }
    now.record = records[0];
    return records[0]->index == 0 ? act(&now, "batch") : HATS_OK;
}

#ifndef IS_PARALLEL
static hats_rc finish_stage(hats_stage *stage, void *instance) {
    (void)stage;
    return act(instance, "finish");
}
#endif

static void close_stage(void *instance) {
    act(instance, "close");
    free(instance);
}

const hats_plugin hats_plugin_entry = {
    HATS_PLUGIN_ABI,
    .id = "unruly",
    .version = "1.0.0",
#ifdef IS_PARALLEL
    .flags = HATS_ROLE_EXTENSION | HATS_PARALLEL,
#else
    .flags = HATS_ROLE_CHECK | HATS_ROLE_EXTENSION | HATS_ORDERED,
    .finish = finish_stage,
#endif
    .fields = (const char *const[]){"node_hash", NULL},
    .settings = (const hats_parameter[]){{.name = "does"}, {.name = "to"}, {.name = "in"}, {0}},
    .open = open_stage,
    .batch = take_batch,
    .close = close_stage,
};
