// Calling a kernel, on another stack if need be, and leaving it from anywhere. All that the runtime
// knows about one CPU architecture is here.
#pragma once

#include "compiler/abi/launch.h"

#include <stdbool.h>
#include <stdint.h>

// Calls run(launch, worker, box) on the stack below `stack_top`, or for NULL on the caller's.
// Meanwhile *way_out is not NULL, and leads back here. Returns 0 when `run` returns, and 1 after an
// escape.
int context_call(const struct weft_launch *launch, struct weft_worker *worker,
                 const struct weft_group_box *box, weft_run_function *run, void *stack_top,
                 void *volatile *way_out);

_Noreturn void context_escape(void *way_out);

// From a signal handler: escapes once the handler returns, with the signal mask restored.
void context_escape_after_signal(void *signal_context, void *way_out);

// "read", "write" or "access", for the instruction that faulted.
const char *context_faulting_access(const void *signal_context);

// Sets the floating-point mode of kernels: round to nearest, and no traps. Returns the old one.
uint64_t context_enter_float_mode(bool flush_denormals);
void context_leave_float_mode(uint64_t saved);
