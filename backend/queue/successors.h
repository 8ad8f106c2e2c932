// The commands that could run in a chain with one that is starting.
//
// The first of a series is ready before the second has been enqueued. So a large command waits a
// moment for its successors, for as long as its stream's *window* is open.
#pragma once

#include "backend/queue/chain_plan.h"
#include "backend/queue/command.h"

struct successors {
    uint32_t count;
    const char *reason; // why there are no more, unless there is no room
    struct command *commands[CHAIN_MOST_LINKS];
    uint32_t waits_for[CHAIN_MOST_LINKS]; // a bit for each of the others that is in its wait list
};

// Without the scheduler's lock. The list starts with `first`. Nothing but earlier members blocks
// the others, so they cannot start meanwhile.
void successors_gather(struct command *first, struct successors *successors);

// With the lock, for a command that has joined its stream. It keeps the window open or closes it.
void successors_note_arrival(const struct command *command);

// For a flush or a wait.
void successors_close_windows(void);
