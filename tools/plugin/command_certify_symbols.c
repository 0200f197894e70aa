/* What a plugin's exports, libraries and imports say about it. A clock is read without a system
 * call, so the worker cannot see that; the import can be seen. */
#include "command_certify.h"

#include "base/escape.h"

#include <fnmatch.h>
#include <stdio.h>

enum {
    MOST_NAMED = 8
};

/* Lists of names are shell patterns parted by spaces. */
typedef struct {
    const char *meaning;
    hats_check_outcome outcome;
    const char *names;
} import_kind;

static const import_kind kinds[] = {
    {"reads a clock, where the run's logical time should serve", HATS_CHECK_FAILED,
     "time clock times ftime gettimeofday clock_gettime timespec_get getrusage adjtimex "
     "clock_adjtime ntp_gettime* sysinfo getitimer timer_gettime timerfd_gettime __gettimeofday* "
     "__clock_gettime* __time64 _ZNSt*6chrono*_clock3nowEv"},
    {"draws on randomness", HATS_CHECK_FAILED,
     "rand rand_r srand random random_r srandom ?rand48 ?rand48_r arc4random* getrandom getentropy "
     "_ZNSt*13random_device*"},
    {"reads its environment", HATS_CHECK_FAILED,
     "getenv secure_getenv __secure_getenv environ _environ __environ getpid getppid gettid getuid "
     "geteuid getgid getegid getlogin getcwd gethostname gethostid uname sched_getcpu getauxval"},
    {"depends on the locale or time zone", HATS_CHECK_FAILED,
     "setlocale newlocale __newlocale uselocale __uselocale localeconv nl_langinfo __nl_langinfo_l "
     "strcoll strxfrm wcscoll wcsxfrm strfmon *gettext localtime localtime_r mktime timelocal "
     "ctime "
     "ctime_r tzset tzname __tzname timezone __timezone daylight __daylight _ZNSt6localeC?EPKc "
     "_ZNSt6locale6globalERKS_"},
    {"can call functions that its imports do not show", HATS_CHECK_FAILED,
     "syscall dlopen dlmopen dlsym dlvsym"},
    {"would follow the locale in a program that has set one", HATS_CHECK_WARNED,
     "__ctype_*_loc tolower toupper tow*er isalpha isalnum islower isupper isprint isspace isw* "
     "strcasecmp strncasecmp strftime strptime strtod strtof strtold atof mbrtowc mbstowcs "
     "_ZNSt6localeC?Ev _ZNSt8ios_base4InitC?Ev"},
};

static bool contains(hats_bytes bytes, const char *text) {
    return bytes.size > 0 && memmem(bytes.data, bytes.size, text, strlen(text)) != NULL;
}

static bool has_rust_std(const hats_certification *c) {
    return contains(hats_buffer_bytes(&c->binary), "library/std/src/");
}

/* The releases that kept their Unix code in this directory link a timed wait, and so a clock, into
 * the panic handler. The stage's own reading of the clock then shows only in its symbols. */
static bool has_idle_rust_clock(const hats_certification *c) {
    return contains(hats_buffer_bytes(&c->binary), "library/std/src/sys/unix/") &&
           !contains(c->elf.local_names, "SystemTime3now") &&
           !contains(c->elf.local_names, "Instant3now");
}

static bool has_own_libstdcxx(const hats_certification *c) {
    bool is_shared = false;
    for (size_t i = 0; i < c->elf.library_count; i++) {
        is_shared |= hats_bytes_start_with(hats_bytes_of(c->elf.libraries[i]), "libstdc++.so");
    }
    return !is_shared &&
           contains(hats_buffer_bytes(&c->binary), "N10__cxxabiv117__class_type_infoE");
}

/* A runtime that is linked in imports these whether or not the stage's own code uses them. */
static const struct {
    const char *name;
    bool (*is_in)(const hats_certification *c);
    const char *brings;
} runtimes[] = {
    {"Rust", has_rust_std, "getenv environ getcwd getrandom getauxval gettid getpid syscall dlsym"},
    {"Rust", has_idle_rust_clock, "clock_gettime"},
    {"C++", has_own_libstdcxx,
     "getenv secure_getenv arc4random getentropy getrandom syscall setlocale __newlocale "
     "__uselocale nl_langinfo __nl_langinfo_l *gettext"},
};

static const char libraries_of_a_worker[] =
    "libc.so.* libm.so.* libgcc_s.so.* libstdc++.so.* ld-linux*.so.* ld64.so.*";
static const char exports_of_tools[] =
    "_init _fini _edata _end _etext __bss_start __bss_start__ __bss_end__ _bss_end__ __end__ "
    "rust_eh_personality";

static bool matches(const char *patterns, const char *name) {
    for (const char *rest = patterns; *rest != '\0'; rest += strspn(rest, " ")) {
        char pattern[64];
        const size_t size = strcspn(rest, " ");
        snprintf(pattern, sizeof pattern, "%.*s", (int)size, rest);
        if (fnmatch(pattern, name, 0) == 0) {
            return true;
        }
        rest += size;
    }
    return false;
}

/* Starts as {0}. */
typedef struct {
    char text[MOST_NAMED * (sizeof(hats_excerpt_text) + 2) + 16];
    size_t count;
} name_list;

static void list_name(name_list *list, const char *name) {
    const size_t used = strlen(list->text);
    if (list->count <= MOST_NAMED) {
        snprintf(list->text + used, sizeof list->text - used, "%s%s", used > 0 ? ", " : "",
                 list->count < MOST_NAMED ? hats_excerpt(hats_bytes_of(name)).text : "...");
    }
    list->count++;
}

static void check_exports(hats_certification *c) {
    name_list own = {0}, of_runtime = {0};
    for (size_t i = 0; i < c->elf.symbol_count; i++) {
        const hats_elf_symbol *symbol = &c->elf.symbols[i];
        if (!symbol->is_import && strcmp(symbol->name, "hats_plugin_entry") != 0 &&
            !matches(exports_of_tools, symbol->name)) {
            /* The C++ library's headers make its templates visible, whatever the flags say. */
            const bool is_template = symbol->is_weak && matches("_Z*", symbol->name);
            list_name(is_template ? &of_runtime : &own, symbol->name);
        }
    }
    if (own.count > 0) {
        hats_certification_note(
            c, HATS_CHECK_FAILED, "exports",
            "it exports more than hats_plugin_entry: %s; build it with the flags "
            "of \"pkg-config --cflags --libs hats-stage\"",
            own.text);
    } else if (of_runtime.count > 0) {
        hats_certification_note(c, HATS_CHECK_WARNED, "exports",
                                "it also exports %zu C++ templates and inline functions",
                                of_runtime.count);
    } else {
        hats_certification_note(c, HATS_CHECK_PASSED, "exports",
                                "it exports nothing beyond hats_plugin_entry");
    }
}

static void check_libraries(hats_certification *c) {
    name_list foreign = {0};
    for (size_t i = 0; i < c->elf.library_count; i++) {
        const char *name = c->elf.libraries[i];
        if (!matches(libraries_of_a_worker, name) || strchr(name, '/') != NULL) {
            list_name(&foreign, name);
        }
    }
    if (foreign.count > 0) {
        hats_certification_note(c, HATS_CHECK_FAILED, "libraries",
                                "it needs %s, which its hash does not cover; link that statically",
                                foreign.text);
    } else {
        hats_certification_note(c, HATS_CHECK_PASSED, "libraries",
                                "it needs none beyond the C and C++ runtimes");
    }
}

/* Returns how many it found. */
static size_t check_kind(hats_certification *c, const import_kind *kind, const bool *has) {
    name_list own = {0}, brought = {0};
    const char *bringer = NULL;
    for (size_t i = 0; i < c->elf.symbol_count; i++) {
        const hats_elf_symbol *symbol = &c->elf.symbols[i];
        if (!symbol->is_import || !matches(kind->names, symbol->name)) {
            continue;
        }
        name_list *list = &own;
        for (size_t r = 0; r < HATS_COUNT(runtimes); r++) {
            if (has[r] && matches(runtimes[r].brings, symbol->name)) {
                list = &brought;
                bringer = runtimes[r].name;
            }
        }
        list_name(list, symbol->name);
    }
    if (own.count > 0) {
        hats_certification_note(c, kind->outcome, "imports", "it %s: %s", kind->meaning, own.text);
    }
    if (brought.count > 0) {
        hats_certification_note(c, HATS_CHECK_WARNED, "imports",
                                "the %s runtime brings %s; the stage's own code must not use them",
                                bringer, brought.text);
    }
    return own.count + brought.count;
}

static void check_imports(hats_certification *c) {
    bool has[HATS_COUNT(runtimes)];
    for (size_t r = 0; r < HATS_COUNT(runtimes); r++) {
        has[r] = runtimes[r].is_in(c);
    }
    size_t found = 0;
    for (size_t i = 0; i < HATS_COUNT(kinds); i++) {
        found += check_kind(c, &kinds[i], has);
    }
    if (found == 0) {
        hats_certification_note(c, HATS_CHECK_PASSED, "imports",
                                "it imports no clock, randomness, environment or locale");
    }
}

void hats_certification_read_symbols(hats_certification *c) {
    check_exports(c);
    check_libraries(c);
    check_imports(c);
}
