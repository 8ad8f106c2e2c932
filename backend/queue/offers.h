// The commands that a thread may take: those that are ready, and those whose team has units left.
//
// They are kept apart by the workers that may run them, so a thread that looks for work never walks
// past what waits for another sub-device. Everything here needs the scheduler's lock.
#pragma once

#include "backend/queue/command.h"
#include "backend/system/machine.h"

// Shared by the streams that have the same workers.
struct offers {
    struct worker_range workers;
    struct list commands;
    struct list in_open;
    struct list in_all;
    uint64_t stream_count;
};

// For a new stream. Returns NULL when there is no memory.
struct offers *offers_retain(struct worker_range workers);
void offers_release(struct offers *offers);

// A command that has a team goes before those that have not started.
void offers_add(struct command *command);

// Harmless on a command that is not on offer.
void offers_withdraw(struct command *command);

// The list of those that have a command, linked by `in_open`.
const struct list *offers_open(void);

static inline bool offers_exist(void)
{
    return !list_empty(offers_open());
}

// The command that this worker, or a thread that serves every stream, should take next, or NULL.
#define OFFERS_ANY_WORKER UINT32_MAX
struct command *offers_next(uint32_t worker);

// In a forked child, where the commands are the parent's.
void offers_forget_commands(void);
