// WEFT_TRACE: a timeline in the Trace Event format, which Perfetto opens.
#pragma once

#include "backend/queue/command.h"

// The file's descriptor is only looked for once, so this is one load.
bool trace_enabled(void);

// A command that has just ended, on its queue's track.
void trace_command(const struct command *command);

// Work on a command that has just ended, on the calling thread's track.
void trace_work(const char *name, uint64_t nanoseconds);

// Anything else that the calling thread did, such as a build, from `began` by clock_now().
void trace_span(const char *category, const char *name, uint64_t began);
