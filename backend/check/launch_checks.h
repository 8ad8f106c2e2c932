// What the checks keep for one launch.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/runner.h"

// A runner_job's `context` starts with this.
struct launch_checks {
    const struct code *code;
    struct races *races;
    struct unset *unset;
};

// For a hook.
static inline const struct launch_checks *launch_checks_here(void)
{
    return runner_current_job()->context;
}
