/* Landlock and seccomp: all that keeps a plugin from the machine. */
#include "worker.h"

#if defined(__linux__)

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    int number;
    const char *name;
    const char *purpose;
} system_call;

#define CALL(name, purpose) \
    { SCMP_SYS(name), #name, purpose }

static const system_call notable[] = {
    CALL(open, "open a file"),          CALL(openat, "open a file"),
    CALL(creat, "open a file"),         CALL(stat, "look at a file"),
    CALL(newfstatat, "look at a file"), CALL(statx, "look at a file"),
    CALL(access, "look at a file"),     CALL(faccessat, "look at a file"),
    CALL(unlink, "remove a file"),      CALL(unlinkat, "remove a file"),
    CALL(mkdir, "make a directory"),    CALL(mkdirat, "make a directory"),
    CALL(socket, "use the network"),    CALL(connect, "use the network"),
    CALL(fork, "start a process"),      CALL(vfork, "start a process"),
    CALL(execve, "start a program"),    CALL(clone, "start a process or a thread"),
    CALL(kill, "signal a process"),     CALL(clone3, "start a process or a thread"),
    CALL(tgkill, "signal a process"),   CALL(getppid, "find the host's process"),
    CALL(nanosleep, "sleep"),           CALL(clock_nanosleep, "sleep"),
};

/* The clock is allowed because the vDSO gives it away on most machines, and a stage must fare alike
 * on all. Rust's HashMap needs getrandom, and glibc's qsort sysinfo. */
static const int always_allowed[] = {
    SCMP_SYS(read),          SCMP_SYS(write),        SCMP_SYS(writev),
    SCMP_SYS(close),         SCMP_SYS(brk),          SCMP_SYS(munmap),
    SCMP_SYS(mremap),        SCMP_SYS(mprotect),     SCMP_SYS(futex),
    SCMP_SYS(sched_yield),   SCMP_SYS(getpid),       SCMP_SYS(gettid),
    SCMP_SYS(exit),          SCMP_SYS(exit_group),   SCMP_SYS(rt_sigprocmask),
    SCMP_SYS(rt_sigreturn),  SCMP_SYS(sigaltstack),  SCMP_SYS(restart_syscall),
    SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday), SCMP_SYS(time),
    SCMP_SYS(getrandom),     SCMP_SYS(sysinfo),      SCMP_SYS(poll),
    SCMP_SYS(ppoll),
};

static const int only_for_loading[] = {SCMP_SYS(open),       SCMP_SYS(openat), SCMP_SYS(fcntl),
                                       SCMP_SYS(newfstatat), SCMP_SYS(fstat),  SCMP_SYS(pread64),
                                       SCMP_SYS(seccomp)};

/* It interrupts a system call of this very thread, and snprintf takes no lock. */
static void on_forbidden_call(int signal, siginfo_t *info, void *context) {
    (void)signal;
    (void)context;
    char why[160];
    snprintf(why, sizeof why, "it made system call %d, which isolation forbids", info->si_syscall);
    for (size_t i = 0; i < HATS_COUNT(notable); i++) {
        if (notable[i].number == info->si_syscall) {
            snprintf(why, sizeof why, "it tried to %s (%s), which isolation forbids",
                     notable[i].purpose, notable[i].name);
        }
    }
    hats_channel_die(why);
}

static bool succeeded(long result, const char *what, hats_error *error) {
    return result >= 0 || hats_fail(error, "%s: %s", what, strerror(errno));
}

static void close_inherited(void) {
    if (syscall(SYS_close_range, HATS_WORKER_PLUGIN + 1, ~0U, 0) != 0) {
        for (long fd = sysconf(_SC_OPEN_MAX); fd > HATS_WORKER_PLUGIN; fd--) {
            close((int)fd);
        }
    }
}

/* Signals that the host ignores or blocks would otherwise be so here. */
static bool take_over_signals(hats_error *error) {
    const struct sigaction action = {.sa_sigaction = on_forbidden_call, .sa_flags = SA_SIGINFO};
    sigset_t none;
    sigemptyset(&none);
    return succeeded(sigprocmask(SIG_SETMASK, &none, NULL), "cannot unblock signals", error) &&
           succeeded(sigaction(SIGSYS, &action, NULL), "cannot catch SIGSYS", error);
}

static bool limit_process(uint32_t megabytes, hats_error *error) {
    const rlim_t wanted = (rlim_t)megabytes * 1024 * 1024;
    struct rlimit memory = {0};
    if (!succeeded(getrlimit(RLIMIT_AS, &memory), "cannot limit memory", error)) {
        return false;
    }
    memory.rlim_cur = memory.rlim_max = wanted < memory.rlim_max ? wanted : memory.rlim_max;
    return succeeded(setrlimit(RLIMIT_AS, &memory), "cannot limit memory", error) &&
           succeeded(prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L), "cannot turn off core dumps", error) &&
           succeeded(prctl(PR_SET_PDEATHSIG, (long)SIGKILL, 0L, 0L, 0L),
                     "cannot tie the worker to its host", error) &&
           succeeded(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L), "cannot set no_new_privs", error);
}

/* The rights of Landlock's first version are enough: seccomp allows no call that the later ones
 * govern. The sealed copy lies in no file system, and so can still be opened. */
static bool deny_all_files(hats_error *error) {
    const struct landlock_ruleset_attr rules = {.handled_access_fs =
                                                    (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
    const long fd = syscall(SYS_landlock_create_ruleset, &rules, sizeof rules, 0);
    const bool ok = succeeded(fd, "the kernel offers no Landlock (Linux 5.13 or later)", error) &&
                    succeeded(syscall(SYS_landlock_restrict_self, fd, 0), "Landlock", error);
    if (fd >= 0) {
        close((int)fd);
    }
    return ok;
}

static bool allow_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition) {
    return seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, call, 1, &condition) == 0;
}

static bool add_all(scmp_filter_ctx filter, uint32_t action, const int *calls, size_t count) {
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = seccomp_rule_add(filter, action, calls[i], 0) == 0;
    }
    return ok;
}

/* Shared pages outlive their mapping, and so would get round the limit on memory. */
static bool allow_private_mappings(scmp_filter_ctx filter) {
#if defined(__s390x__) /* whose mmap has its arguments in memory, out of a filter's sight */
    return seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 0) == 0;
#else
    return allow_if(filter, SCMP_SYS(mmap), SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_SHARED, 0));
#endif
}

static struct scmp_arg_cmp opens_as_loader(unsigned int flags_argument) {
    return SCMP_CMP(flags_argument, SCMP_CMP_MASKED_EQ, UINT32_MAX & ~(uint32_t)O_LARGEFILE,
                    O_RDONLY | O_CLOEXEC);
}

/* musl does the same work with other calls. Its loader uses open, sets close-on-exec again and, for
 * thread-local storage, tries membarrier. Its stdout asks whether it is a terminal, and its abort()
 * uses tkill. */
static bool allow_for_musl(scmp_filter_ctx filter) {
#if defined(__GLIBC__)
    (void)filter;
    return true;
#else
    return allow_if(filter, SCMP_SYS(open), opens_as_loader(1)) &&
           allow_if(filter, SCMP_SYS(fcntl), SCMP_A1(SCMP_CMP_EQ, F_SETFD, 0)) &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(membarrier), 0) == 0 &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOTTY), SCMP_SYS(ioctl), 1,
                            SCMP_A1(SCMP_CMP_EQ, TIOCGWINSZ, 0)) == 0 &&
           allow_if(filter, SCMP_SYS(tkill), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0));
#endif
}

/* The dynamic loader's calls are allowed only in the form in which it makes them. In looking for a
 * library that it will not get it also tries directories, and must live to name the library. */
static bool allow_loading(scmp_filter_ctx filter) {
    return allow_if(filter, SCMP_SYS(openat), opens_as_loader(2)) &&
           allow_if(filter, SCMP_SYS(newfstatat), SCMP_A3(SCMP_CMP_EQ, AT_EMPTY_PATH, 0)) &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(newfstatat), 1,
                            SCMP_A3(SCMP_CMP_EQ, 0, 0)) == 0 &&
           add_all(filter, SCMP_ACT_ALLOW, (const int[]){SCMP_SYS(fstat), SCMP_SYS(pread64)}, 2) &&
           seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(seccomp), 2,
                            SCMP_A0(SCMP_CMP_EQ, SECCOMP_SET_MODE_FILTER, 0),
                            SCMP_A1(SCMP_CMP_EQ, 0, 0)) == 0;
}

/* abort() signals its own process. An allocator's madvise is only advice. */
static bool allow_running(scmp_filter_ctx filter) {
    return add_all(filter, SCMP_ACT_ALLOW, always_allowed, HATS_COUNT(always_allowed)) &&
           allow_private_mappings(filter) &&
           allow_if(filter, SCMP_SYS(tgkill), SCMP_A0(SCMP_CMP_EQ, (scmp_datum_t)getpid(), 0)) &&
           allow_if(filter, SCMP_SYS(rt_sigaction), SCMP_A0(SCMP_CMP_NE, SIGSYS, 0)) &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(EINVAL), SCMP_SYS(madvise), 0) == 0;
}

/* Releases the filter. no_new_privs is set already, and prctl is not allowed. */
static bool load_filter(scmp_filter_ctx filter, bool is_built, hats_error *error) {
    const bool ok = is_built && seccomp_attr_set(filter, SCMP_FLTATR_CTL_NNP, 0) == 0 &&
                    seccomp_load(filter) == 0;
    if (filter != NULL) {
        seccomp_release(filter);
    }
    return ok || hats_fail(error, "the kernel does not take a seccomp filter");
}

bool hats_confine_for_loading(uint32_t megabytes, hats_error *error) {
    close_inherited();
    if (!succeeded(access("/proc/self/fd", F_OK), "/proc is not mounted", error) ||
        !take_over_signals(error) || !limit_process(megabytes, error) || !deny_all_files(error)) {
        return false;
    }
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRAP);
    const bool is_built =
        filter != NULL && allow_running(filter) && allow_loading(filter) && allow_for_musl(filter);
    return load_filter(filter, is_built, error);
}

/* Filters add up, and the strictest answer wins. */
bool hats_confine_for_running(hats_error *error) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return load_filter(filter,
                       filter != NULL && add_all(filter, SCMP_ACT_TRAP, only_for_loading,
                                                 HATS_COUNT(only_for_loading)),
                       error);
}

#else

bool hats_confine_for_loading(uint32_t megabytes, hats_error *error) {
    (void)megabytes;
    return hats_confine_for_running(error);
}

bool hats_confine_for_running(hats_error *error) {
    return hats_fail(error, "isolation needs Linux");
}

#endif
