// Who runs a command that is ready, and when.
//
// Waking a worker costs more than a small command does. So a ready command is not announced to the
// workers until a flush, or until enough work has gathered. A thread that waits for it before then
// runs it itself.
#pragma once

#include "backend/queue/stream_state.h"

// One lock guards the order of all commands. It is taken a few times for each command, and never
// for a group. Unlocking also delivers the wake-ups and releases that were put off under it.
void scheduler_lock(void);
void scheduler_unlock(void);

// Makes sure that every ready command runs with no further call.
void scheduler_flush(void);

// The same, but the application may have more to enqueue, for which a chain would wait a moment.
void scheduler_start_all(void);

// How many forks separate this process from the one that loaded the driver.
uint32_t scheduler_generation(void);

// The rest need the lock, and some drop it for a while.

enum scheduler_option {
    SCHEDULER_MAY_RUN = 1 << 0, // a small copy or a marker may run at once, on this thread
    SCHEDULER_DEFER = 1 << 1,   // a wait or another command follows, so call no worker yet
};

// Takes over a command that has just joined its stream.
void scheduler_accept(struct command *command, unsigned options);

// Waits for `target`, and meanwhile runs it and the commands of its stream before `help_below`.
void scheduler_wait(struct command *target, uint64_t help_below);

// Posts the callbacks that the command's status has made due.
void scheduler_post_callbacks(struct command *command);

// Ends a user event with its outcome.
void scheduler_end_user(struct command *command);
