// The tightest limits of the process's control group and its ancestors, in either version.
#pragma once

#include <stdint.h>

// Both return UINT64_MAX when there is no limit. A quota is rounded up to whole CPUs.
uint64_t cgroup_cpu_limit(void);
uint64_t cgroup_memory_limit(void);
