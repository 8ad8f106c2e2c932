// Faults of a kernel that are the host's to repair. Collectors, checkpointers and distributed
// memory protect pages that they have given to a launch, and open them again in a handler.
#pragma once

#include "backend/queue/command.h"
#include "compiler/abi/launch.h"

#include <signal.h>

// What one thread has lately passed on. Zeros when a kernel starts.
struct host_faults {
    const void *address;
    uint64_t returned; // when the handler last did
    uint32_t repeats;
};

// Whether the fault is in memory that the host has given to this launch.
bool host_faults_is_given(const struct command *command, const struct weft_kernel_info *kernel,
                          const struct weft_launch *launch, const siginfo_t *info);

// From the signal handler. Returns whether the kernel should try its access again.
bool host_faults_repair(struct host_faults *faults, siginfo_t *info, void *signal_context);
