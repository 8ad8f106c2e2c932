// A team is the threads that run one command. They divide its units by work stealing.
//
// The range is cut evenly into one deque for each thread. A thread takes chunks from the front of
// its own, which is the same part of the range from launch to launch, so its caches are warm. Then
// it steals from the back of its neighbours'.
//
// A *gang* is a team whose units may wait for each other. It has one deque, which all take from the
// front, so every unit before one that has started has started too. It gets every worker of its
// stream, so as many units as there are workers run at once.
#pragma once

#include "backend/queue/command.h"

struct team_deque {
    _Alignas(128) _Atomic uint64_t blocks; // the first in the low half, the end in the high half
};

struct team {
    struct command *command;
    uint64_t first_unit;
    uint64_t block_units; // above 1 only when the units do not fit in 32 bits
    uint64_t block_cost;  // in 1/16 nanoseconds
    uint32_t block_count;
    uint32_t deque_count;
    uint32_t capacity;
    bool is_gang;

    // Guarded by the scheduler's lock.
    uint32_t members;
    uint64_t spent;
    struct list in_gangs; // while it is on offer

    atomic_bool reinforced; // it has run long enough to be worth every worker
    struct team_deque deques[];
};

// Whether the command's team would be a gang, and so has to exist whatever the command costs.
bool team_needs_gang(const struct command *command);

// For the units from `first_unit` on, at the command's cost. Returns NULL when there is no memory.
struct team *team_create(struct command *command, uint64_t first_unit, uint32_t deque_count);
void team_destroy(struct team *team);

// Whether every unit has been taken.
bool team_is_done(const struct team *team);

// Runs units until none is left or the command fails, and returns the nanoseconds that took.
// One member calls `reinforce`, once, if the work goes on for long.
uint64_t team_work(struct team *team, uint32_t home, void (*reinforce)(void));
