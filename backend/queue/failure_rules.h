// The failure rules, as they apply to one command. All run outside every lock.
#pragma once

#include "backend/queue/command.h"

// Whether a command that is ready may run. If not, its outcome is set, or a chain has run it.
bool failure_rules_admit(struct command *command);

// Fails a command that has started, and has come to read bytes that failed of `root`. Takes the
// reference, and returns whether this was the command's first failure.
bool failure_rules_inherit(struct command *command, struct failure *root);

// From a constructor. Under WEFT_CHECK, `observer` sees each command before that is settled.
void failure_rules_observe(void (*observer)(const struct command *command));

// Sets its outcome, fails or heals what it writes, and reports a failure that began with it.
void failure_rules_settle(struct command *command);
