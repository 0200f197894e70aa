/* How many cores the process may use. Linux has affinity and cgroups; elsewhere all count. */
#ifndef HATS_BASE_CORES_H
#define HATS_BASE_CORES_H

#include <stdint.h>

/* By the process's affinity and its cgroup's quota. At least 1. */
uint32_t hats_usable_cores(void);

/* The tightest CPU quota, rounded up to whole cores, of the cgroups that `membership` (a file like
 * /proc/self/cgroup) names and of their ancestors under `mount`. UINT32_MAX if there is none. */
uint32_t hats_cgroup_cores(const char *membership, const char *mount);

#endif
