// Runs kernel code on the calling thread, whether a worker's or the application's: on a stack of
// the driver's, in a known floating-point mode, and with a way out of a fault or an endless loop.
#pragma once

#include "backend/queue/command.h"
#include "compiler/abi/launch.h"

struct runner_job {
    struct command *command;
    weft_run_function *run;
    const struct weft_launch *launch;
    uint64_t arena_size;
    bool flushes_denormals;
};

enum runner_end {
    RUNNER_RETURNED,
    RUNNER_STOPPED, // the command had failed elsewhere
    RUNNER_FAULT,
    RUNNER_STACK_OVERFLOW,
    RUNNER_VIOLATION,
    RUNNER_TIMEOUT,
    RUNNER_NO_MEMORY,
};

struct runner_error {
    enum runner_end end;
    int signal;
    bool has_address;
    uintptr_t address;
    const char *access; // "read", "write" or "access"
    struct weft_violation violation;
};

// Returns NULL when the groups ran, or else why they did not, valid until this thread's next call.
const struct runner_error *runner_run(const struct runner_job *job,
                                      const struct weft_group_box *box);

// Returns when no other thread is in the code of `command`, which has failed.
void runner_stop_others(const struct command *command);

// Whether a fault on the calling thread could be contained.
bool runner_may_run_here(void);

// WEFT_TIMEOUT in nanoseconds, or 0.
uint64_t runner_timeout(void);
