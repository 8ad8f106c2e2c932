// What this process may use of the machine. Asking is cheap, and starts no thread.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MACHINE_MAX_SEATS 1024

// Seats are numbered so that neighbours share caches and memory.
struct seat_range {
    uint32_t first;
    uint32_t count;
};

// From the affinity mask, the cgroup's quota and WEFT_THREADS.
uint32_t machine_seat_count(void);

// Physical memory, or the cgroup's limit if that is lower.
uint64_t machine_memory_size(void);

// For each seat, the CPU that its worker is bound to. NULL when workers should float, because they
// do not fill the affinity mask or the topology is not this machine's.
const int *machine_seat_cpus(void);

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

// Cuts `seats` where the domain changes. `parts` is NULL or has room for one part for each seat.
// Returns the number of parts, or 0 if the machine has no such domain.
uint32_t machine_split(struct seat_range seats, enum machine_domain domain,
                       struct seat_range *parts);
