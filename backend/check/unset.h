// Finds uninitialised values in a launch whose code checks.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/command.h"

extern const struct weft_unset_hooks unset_hooks;

// Before its first group runs. It may fail the command. Hooks find the result in their job's
// `struct launch_checks`.
struct unset *unset_begin(struct command *command, const struct code *code,
                          const struct weft_launch *launch);

// After its last, whether or not it has failed. Accepts NULL.
void unset_end(struct unset *unset, struct command *command);
