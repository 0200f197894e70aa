#include "base/cores.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATH_SIZE = 4096
};

static uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* The first two numbers of a file; 0 for what is missing or is not a number, such as "max". */
static void read_numbers(const char *directory, const char *name, int64_t numbers[2]) {
    char path[PATH_SIZE + 32];
    char text[64] = "";
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (file != NULL) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    char *rest = NULL;
    numbers[0] = strtoll(text, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

static uint32_t quota_in(const char *directory, bool is_version_2) {
    int64_t quota[2];
    read_numbers(directory, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (!is_version_2 && quota[0] > 0) {
        int64_t period[2];
        read_numbers(directory, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0 || quota[0] / quota[1] >= UINT32_MAX) {
        return UINT32_MAX;
    }
    return (uint32_t)((quota[0] - 1) / quota[1] + 1);
}

static uint32_t tightest_quota(const char *mount, const char *group, bool is_version_2) {
    char directory[PATH_SIZE];
    const int root =
        snprintf(directory, sizeof directory, "%s%s", mount, is_version_2 ? "" : "/cpu");
    if (root < 0 || root >= PATH_SIZE) {
        return UINT32_MAX;
    }
    snprintf(directory + root, sizeof directory - (size_t)root, "%s", group);
    uint32_t cores = quota_in(directory, is_version_2);
    for (char *slash; (slash = strrchr(directory + root, '/')) != NULL;) {
        *slash = '\0';
        cores = least(cores, quota_in(directory, is_version_2));
    }
    return cores;
}

uint32_t hats_cgroup_cores(const char *membership, const char *mount) {
    uint32_t cores = UINT32_MAX;
    FILE *file = fopen(membership, "re");
    if (file == NULL) {
        return cores;
    }
    /* Lines read "0::/group" in version 2 and "4:cpu,cpuacct:/group" in version 1. */
    for (char line[PATH_SIZE]; fgets(line, sizeof line, file) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        const char *group = strstr(line, ":/");
        const bool is_version_2 = strncmp(line, "0::", 3) == 0;
        const bool is_cpu = strstr(line, ":cpu:") || strstr(line, ":cpu,") || strstr(line, ",cpu:");
        if (group != NULL && (is_version_2 || is_cpu)) {
            cores = least(cores, tightest_quota(mount, group[2] ? group + 1 : "", is_version_2));
        }
    }
    fclose(file);
    return cores;
}

uint32_t hats_usable_cores(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return least((uint32_t)CPU_COUNT(&allowed),
                     hats_cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
    }
#endif
    const int64_t online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (uint32_t)online : 1;
}
