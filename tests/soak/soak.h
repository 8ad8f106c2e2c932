// What the parts of the soak share.
#pragma once

#include "tests/harness/harness.h"

#include <stdint.h>

// Everything in it is made anew for each phase of the run.
struct soak_phase {
    cl_context context;
    cl_program program; // of graphs_source
    cl_mem tally;       // one integer, which every queue adds to
};

struct soak_totals {
    long commands;
    long faults;
    long tallied;
};

static inline uint32_t soak_random(uint64_t *state, uint32_t bound)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state >> 32) * bound >> 32);
}

extern const char graphs_source[];

// Runs random graphs on new queues and buffers, and checks every status and every byte.
void graphs_run(const struct soak_phase *phase, uint64_t seed, struct soak_totals *totals);

// Builds and releases a program that no other `serial` gives. Returns whether it launched it too.
bool programs_run(const struct soak_phase *phase, cl_command_queue queue, long serial);

// Builds a program that has a mistake.
void programs_fail(const struct soak_phase *phase);
