// Shares the units of one command among threads.
//
// Each thread starts at the front of its own share, which is the same part of the range from launch
// to launch, so its caches are warm. Then it takes from the back of its neighbours' shares.
#pragma once

#include "backend/queue/command.h"

struct crew_share {
    _Alignas(128) _Atomic uint64_t blocks; // the first in the low half, the end in the high half
};

struct crew {
    struct command *command;
    uint64_t first_unit;
    uint64_t block_units; // above 1 only when the units do not fit in 32 bits
    uint64_t block_cost;  // in 1/16 nanoseconds
    uint32_t block_count;
    uint32_t share_count;
    uint32_t capacity;

    // Guarded by the scheduler's lock.
    uint32_t members;
    uint64_t spent;

    atomic_bool reinforced; // it has run long enough to be worth every worker
    struct crew_share shares[];
};

// For the units from `first_unit` on, at the command's cost. Returns NULL when there is no memory.
struct crew *crew_create(struct command *command, uint64_t first_unit, uint32_t share_count);
void crew_destroy(struct crew *crew);

// Whether every unit has been taken.
bool crew_is_done(const struct crew *crew);

// Runs units until none is left or the command fails, and returns the nanoseconds that took.
// One member calls `reinforce`, once, if the work goes on for long.
uint64_t crew_work(struct crew *crew, uint32_t home, void (*reinforce)(void));
