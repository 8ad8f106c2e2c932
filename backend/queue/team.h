// A team is the threads that run one command. They divide its units by work stealing.
//
// The range is cut evenly into one deque for each thread. A thread takes chunks from the front of
// its own, which is the same part of the range from launch to launch, so its caches are warm and
// its pages are near. Then it steals from the back of the others: first those that share its
// caches, then those of its node, then the rest.
//
// A *gang* is a team whose units may wait for each other. It has one deque, which all take from the
// front, so every unit before one that has started has started too. It gets every worker of its
// stream, so as many units as there are workers run at once.
//
// Threads find, join and leave a team with no lock. For that a team is never freed, but serves one
// command after another. Only a member knows which.
#pragma once

#include "backend/queue/command.h"
#include "backend/queue/workers.h"

struct team_word {
    _Alignas(128) _Atomic uint64_t value;
};

struct team {
    struct team *next; // of those for the same workers
    struct worker_range workers;

    // Constant while it has members.
    struct command *command;
    uint64_t first_unit;
    uint64_t block_units; // above 1 only when the units do not fit in 32 bits
    uint64_t block_cost;  // in 1/16 nanoseconds
    uint64_t spent_before;
    uint32_t block_count;
    uint32_t deque_count;

    // Any thread may look at these.
    _Alignas(128) atomic_bool is_in_use;
    atomic_bool is_open;        // it may have units left
    atomic_bool is_reinforced;  // it has run long enough to be worth every worker
    _Atomic int effort;         // the enum workers_effort that filling a vacancy is worth
    _Atomic uint32_t vacancies; // seats for which nobody has come or been called
    _Atomic uint64_t gang;      // its number among all gangs, or 0 for another team
    const struct stream *_Atomic stream;

    struct team_word holders; // the clusters that have members, and one while it is open
    struct team_word words[]; // a deque for each worker, and then each cluster's members
};

// Whether the command's team would be a gang, and so has to exist whatever the command costs.
bool team_needs_gang(const struct command *command);

struct team_task {
    struct command *command;
    uint64_t first_unit;
    uint64_t spent; // on the units before that
    uint32_t thread_count;
};

// Gives the task to an unused team of the list, or to a new one, which is not open yet. Returns
// NULL when there is no memory.
struct team *team_prepare(struct team *_Atomic *list, const struct team_task *task);

// With a `founder`, that worker or its helper is a member already.
#define TEAM_NO_FOUNDER UINT32_MAX
void team_open(struct team *team, uint32_t founder, enum workers_effort effort);

// Fails if the team serves no command. The caller must find out whether it is the one expected.
bool team_join(struct team *team, uint32_t worker);

// Runs units until none is left or the command fails, and returns the nanoseconds that took.
// One member calls `reinforce`, once, if the work goes on for long.
uint64_t team_work(struct team *team, uint32_t worker, uint32_t seat,
                   void (*reinforce)(struct team *team));

// Adds `*spent` to the team's time. The last to leave gets the command to end, and the time of all.
struct command *team_leave(struct team *team, uint32_t worker, uint64_t *spent);

// In a forked child, where its members are the parent's.
void team_forget_members(struct team *team);
