// What this process may use of the machine. Asking is cheap, and starts no thread.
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

// From the affinity mask, the cgroup's quota and WEFT_THREADS.
uint32_t machine_worker_count(void);

// Physical memory, or the cgroup's limit if that is lower.
uint64_t machine_memory_size(void);

// The CPU that each worker is bound to. NULL when workers should float, because they
// do not fill the affinity mask or the topology is not this machine's.
const int *machine_worker_cpus(void);

// Lets the calling thread run on `cpu` alone or, for -1, on all of the process's CPUs.
void machine_bind(int cpu);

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
