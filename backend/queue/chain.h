// A *chain* is large commands that follow each other in a stream, and run together: a band of their
// data goes through all of them while it is in a worker's cache. chain_plan.h has the geometry.
//
// It is a command of its own, whose units are the segments, and it runs in place of its first link.
// The later links stay in their stream meanwhile. They then start and end in their turn with
// nothing left to do, so events, callbacks and dependencies know nothing of chains.
#pragma once

#include "backend/queue/command.h"

// Without the scheduler's lock, for a command with a sweep that has been admitted. Returns a chain
// that has started, or NULL.
struct command *chain_form(struct command *first);

bool chain_is(const struct command *command);

// Finishes the links, each with its share of the time until `now`. Returns the first.
struct command *chain_end(struct command *command, uint64_t now);
