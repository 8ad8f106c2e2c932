// Says in words why a launch failed.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/runner.h"

struct failure *report_runner_error(const struct code *code, const struct weft_launch *launch,
                                    const struct runner_error *error);
