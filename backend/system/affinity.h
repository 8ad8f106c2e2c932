// The CPUs that the process may use. Linux keeps a mask for each thread alone, so these are the
// CPUs that any of its threads may use.
#pragma once

#include <sched.h>
#include <stdbool.h>

#define AFFINITY_MAX_CPUS 16384 // twice what Linux can be built for

struct affinity {
    cpu_set_t parts[AFFINITY_MAX_CPUS / CPU_SETSIZE];
};

// Reads the process's CPUs. With `enough`, it may stop once it has found all of those.
void affinity_of_process(struct affinity *cpus, const struct affinity *enough);

// Lets the calling thread run on these CPUs alone.
void affinity_apply(const struct affinity *cpus);

bool affinity_covers(const struct affinity *cpus, const struct affinity *part);

static inline bool affinity_has(const struct affinity *cpus, unsigned cpu)
{
    return CPU_ISSET_S(cpu, sizeof *cpus, cpus->parts);
}

static inline void affinity_add(struct affinity *cpus, unsigned cpu)
{
    CPU_SET_S(cpu, sizeof *cpus, cpus->parts);
}

static inline unsigned affinity_count(const struct affinity *cpus)
{
    return (unsigned)CPU_COUNT_S(sizeof *cpus, cpus->parts);
}
