// The failure rules, as they apply to one command. Both run outside every lock.
#pragma once

#include "backend/queue/command.h"

// Whether a command that is ready may run. If not, its outcome is set.
bool failure_rules_admit(struct command *command);

// Sets its outcome, fails or heals what it writes, and reports a failure that began with it.
void failure_rules_settle(struct command *command);
