// Guards such as `if (lid < s)` around all that a region does, as bounds for its loops.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/kernel/kernel.h"

struct guard_bounds {
    // Whether every effect is guarded in each dimension, and by what: the largest of the limits
    // bounds the position.
    bool is_bounded[3];
    struct list limits[3];
    // The bound where it is a constant, an estimate where it is not, and 0 where there is none.
    unsigned expected[3];
};

struct guard_bounds guard_bounds_find(const struct kernel *kernel, const struct cfg *cfg);

// The number of positions that can have an effect, as an i64 that may be negative.
LLVMValueRef guard_bounds_build_bound(const struct guard_bounds *guards, unsigned dimension,
                                      const LLVMValueRef *parameters);
