// Says in words why a launch failed, or where it strayed.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/runner.h"

struct failure *report_runner_error(const struct code *code, const struct weft_launch *launch,
                                    const struct runner_error *error);

// To standard error, since some applications end on any call of their context's callback.
void report_stray_read(const struct code *code, const struct runner_violation *violation);

// Under WEFT_CHECK, where the kernel runs on.
void report_stray_finding(const struct code *code, const struct runner_violation *violation);
void report_barrier_finding(const struct code *code, const struct runner_violation *violation);
