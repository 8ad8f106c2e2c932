// The shadows of local memory, which are local variables too.
#pragma once

#include "compiler/kernel/kernel.h"

struct local_shadows {
    const struct kernel *kernel;
    struct list all;
    struct list variables; // the new ones
};

// The shadow of a local variable or argument, or its origins, with each byte `fill` when a group
// starts. With a `fill` of 0 it is always written first. Any instruction is built at the builder.
LLVMValueRef local_shadows_get(struct local_shadows *shadows, LLVMValueRef root, bool of_origins,
                               uint8_t fill);

// Builds what has to run before the rest of the kernel, and returns whether that has a barrier.
bool local_shadows_build_fill(const struct local_shadows *shadows);
