// Finds data races in a launch whose code checks.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/command.h"

extern const struct weft_races_hooks races_hooks;

// Before its first group runs. Hooks find the result in their job's `struct launch_checks`. It is
// NULL when nothing is to be watched, or when there is no memory, which fails no command.
struct races *races_begin(struct command *command, const struct code *code,
                          const struct weft_launch *launch);

// After its last, whether or not it has failed. Accepts NULL.
void races_end(struct races *races, struct command *command);
