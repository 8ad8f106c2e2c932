// Runs kernel code on the calling thread, in a known floating-point mode, and with a way out of a
// fault or an endless loop.
//
// A worker has a runner of its own, with a large stack. A thread of the host's stays on its stack,
// which a collector may be scanning, and borrows a runner for each call.
#pragma once

#include "backend/queue/command.h"
#include "compiler/abi/checks.h"
#include "compiler/abi/launch.h"

struct runner_job {
    struct command *command;
    weft_run_function *run;
    const struct weft_launch *launch;
    uint64_t arena_size;
    uint64_t owner; // it sees nothing that the jobs of another left in memory
    bool flushes_denormals;
    bool suits_host;
    const void *context; // for the hooks that the code calls
    const struct weft_kernel_info *kernel;
};

// What a check found. Its pointers lead into the code's tables.
struct runner_violation {
    uint32_t kind;                    // enum weft_violation_kind
    uint32_t line;                    // 0 when unknown
    const char *file;                 // NULL for the program's own text
    const struct weft_object *object; // NULL for a barrier
    uint64_t object_size;
    bool is_null;   // the object is an argument that was given no buffer
    int64_t offset; // the address itself for WEFT_OBJECT_UNKNOWN
    uint64_t access_size;
    bool has_work_item;
    uint64_t work_item[3];
};

enum runner_end {
    RUNNER_RETURNED,
    RUNNER_STOPPED, // the command had failed elsewhere
    RUNNER_FAULT,
    RUNNER_STACK_OVERFLOW,
    RUNNER_VIOLATION,
    RUNNER_ASSERTION,
    RUNNER_FAILED_INPUT, // it was about to read a failed byte
    RUNNER_TIMEOUT,
    RUNNER_NO_MEMORY,
};

struct runner_error {
    enum runner_end end;
    int signal;
    bool has_address;
    uintptr_t address;
    const char *access; // "read", "write" or "access"
    struct runner_violation violation;
    struct failure *root; // for RUNNER_FAILED_INPUT and RUNNER_ASSERTION; the caller takes it
};

// Returns NULL when the groups ran, or else why they did not, valid until this thread's next call.
const struct runner_error *runner_run(const struct runner_job *job,
                                      const struct weft_group_box *box);

// The job of the kernel that this thread is in.
const struct runner_job *runner_current_job(void);

// And its worker.
const struct weft_worker *runner_current_worker(void);

// For a function that a kernel calls. Between these two, no time-out or stop interrupts it, so it
// may use libc. Leaving ends the kernel if one of those is due.
void runner_enter_driver(void);
void runner_leave_driver(void);

// These end the kernel that this thread is in. The second passes its reference to the error.
_Noreturn void runner_fail(const struct runner_violation *violation);
_Noreturn void runner_fail_for_input(struct failure *root);

// Returns when no other thread is in the code of `command`, which has failed.
void runner_stop_others(const struct command *command);

// Whether a job needs so little that a thread of the host's may run it.
bool runner_suits_host(uint64_t stack_bytes, uint64_t arena_size);

// Whether the calling thread of the host's has the stack for such a job, and could contain a fault.
// A worker never asks. A thread that has not been told yes runs jobs as a worker does.
//
// A yes about its signals is repeated for a moment. `now` is the time, or 0 if any age will do.
bool runner_may_run_here(uint64_t now);

// WEFT_TIMEOUT in nanoseconds, or 0.
uint64_t runner_timeout(void);
