// What checked code calls: compiler/abi/checks.h. All of it runs on the kernel's stack.
#pragma once

#include "backend/check/launch_checks.h"
#include "backend/code/code.h"
#include "backend/commands/tracker.h"

// What a runner_job's `context` points to.
struct hooks_context {
    struct launch_checks checks;
    const struct code *code;
    struct tracker *tracker; // NULL unless the code tracks its accesses
};
