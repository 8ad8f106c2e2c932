// Lets the checker and the profiler see a command end, at no cost to a run that has neither.
#pragma once

#include "backend/check/command_races.h"

// Whether either is on.
bool watch_is_wanted(void);

// For commands that are about to be submitted, as by stream_submit. Fails when there is no memory.
bool watch_commands(const struct stream *stream, struct command *const *commands, uint32_t count,
                    const struct stream_order *order, enum command_role role);
