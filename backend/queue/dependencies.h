// What waits for what. Everything here needs the scheduler's lock.
#pragma once

#include "backend/queue/stream_state.h"
#include "support/lock.h"

// The scheduler's lock. Whoever changes nothing may take it directly.
extern struct lock dependencies_lock;

// Adds a command to its stream, behind whatever blocks it. It has an edge for each command of the
// wait list, and one more.
void dependencies_insert(struct stream *stream, struct command *command,
                         const struct stream_order *order);

// Makes a command that was just inserted wait for `earlier` too, without taking its failure.
void dependencies_follow(struct command *command, struct command *earlier);

// Marks a command that nothing blocks as submitted, and offers it. A stream offers one command for
// each of its workers, and keeps the rest in reserve, so a deep queue does not hold up the others.
void dependencies_make_ready(struct command *command);

// Marks a ready command as running, and offers the next of its stream in its place.
void dependencies_start(struct command *command);

// Ends a command with its outcome, and offers those that it unblocks. Returns its stream if that is
// closed and now empty.
struct stream *dependencies_retire(struct command *command);

// Unlinks the callbacks that `status` makes due, in the order in which they should run.
struct command_callback *dependencies_take_callbacks(struct command *command, int status);
