// What this process may use of the machine. Asking is cheap.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MACHINE_MAX_WORKERS 1024

// There is a worker for each compute unit. They are numbered so that neighbours share caches and
// memory.
struct worker_range {
    uint32_t first;
    uint32_t count;
};

static inline bool machine_range_has(struct worker_range range, uint32_t worker)
{
    return worker - range.first < range.count;
}

// From the process's CPUs when it first asks, the cgroup's quota and WEFT_THREADS.
uint32_t machine_worker_count(void);

// Physical memory, or the cgroup's limit if that is lower.
uint64_t machine_memory_size(void);

// What one last-level cache holds.
uint64_t machine_last_cache_size(void);

// What the workers' last-level caches hold together, or WEFT_CPU_CACHE. The first call is slow.
uint64_t machine_cache_size(void);

// Whether that is below `bytes`, which is quick to answer for few.
bool machine_cache_is_below(uint64_t bytes);

// What one core's second-level cache holds.
uint64_t machine_core_cache_size(void);

// The CPU that each worker is bound to. NULL when workers should float, because they
// do not fill the affinity mask or the topology is not this machine's.
const int *machine_worker_cpus(void);

enum machine_rank {
    MACHINE_RANK_FAST,
    MACHINE_RANK_SLOW,    // an efficiency core of a hybrid CPU
    MACHINE_RANK_SIBLING, // a further hardware thread of a core
    MACHINE_RANK_COUNT,
};

#define MACHINE_CIRCLE_COUNT 3

struct machine_place {
    enum machine_rank rank;
    uint32_t node;
    // The workers that share its second-level cache, its third-level cache and its node, from the
    // fewest to the most.
    struct worker_range circles[MACHINE_CIRCLE_COUNT];
};

// One for each worker. NULL if there are only two, or if they are not one to a CPU. The first call
// is slow.
const struct machine_place *machine_places(void);

// A number for the NUMA nodes of these workers, or 0 on a machine that has no choice of them.
uint32_t machine_nodes(struct worker_range workers);

// Lets the calling thread run on `cpu` alone or, for -1, on all of the process's CPUs. If the
// process has lost some since the workers were counted, the thread floats over those that it has
// now.
void machine_bind(int cpu);

// From now on, binding one of the host's threads takes no CPU from the process. Binding all does.
void machine_hold_cpus(void);

enum machine_domain {
    MACHINE_DOMAIN_NUMA,
    MACHINE_DOMAIN_L4,
    MACHINE_DOMAIN_L3,
    MACHINE_DOMAIN_L2,
    MACHINE_DOMAIN_L1,
    MACHINE_DOMAIN_COUNT,
};

// Cuts `workers` where the domain changes. `parts` is NULL or has room for one part for each
// worker. Returns the number of parts, or 0 if the machine has no such domain.
uint32_t machine_split(struct worker_range workers, enum machine_domain domain,
                       struct worker_range *parts);
