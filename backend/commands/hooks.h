// What checked code calls: compiler/abi/checks.h. All of it runs on the kernel's stack.
#pragma once

#include "backend/code/code.h"
#include "backend/commands/tracker.h"

// What a runner_job's `context` points to.
struct hooks_context {
    const struct code *code;
    struct tracker *tracker; // NULL unless the code tracks its accesses
};
