// Which bytes of its arguments a launch may reach, by its code's footprint. Only a launch that has
// failed, or that has an argument with failed bytes, asks.
#pragma once

#include "backend/code/code.h"
#include "backend/commands/tracker.h"
#include "backend/queue/command.h"

// Sets `tracker` to one for the failed bytes that the launch may read or write, or to NULL if there
// are none. Returns false when there is no memory.
bool reach_track_failed_bytes(const struct command *command, const struct code *code,
                              const struct weft_launch *launch, struct tracker **tracker);

// The use of a pointer into shared memory is its whole allocation. This cuts off the bytes before
// the pointer that the launch cannot write, so that they do not fail with it.
void reach_narrow_outputs(struct command *command, const struct code *code,
                          const struct weft_launch *launch);
