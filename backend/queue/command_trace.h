// How commands appear in the timeline of support/trace.h. Call only if trace_enabled().
#pragma once

#include "backend/queue/command.h"

// A command that has just ended, on its queue's track.
void command_trace(const struct command *command);

// Work on a command that has just ended, on the calling thread's track.
void command_trace_work(const struct command *command, uint64_t nanoseconds);
