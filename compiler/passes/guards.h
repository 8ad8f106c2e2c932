// Guards such as `if (lid < s)` around all that a region does, as bounds for its loops.
#pragma once

#include "compiler/vectorise/shapes.h"

struct guards {
    // Whether every effect is guarded in each dimension, and by what: the largest of the limits
    // bounds the position.
    bool is_bounded[3];
    struct list limits[3];
    // The bound where it is a constant, an estimate where it is not, and 0 where there is none.
    unsigned expected[3];
};

struct guards guards_find(const struct item_kernel *kernel, const struct cfg *cfg);

// The number of positions that can have an effect, as an i64 that may be negative.
LLVMValueRef guards_build_bound(const struct guards *guards, unsigned dimension,
                                const LLVMValueRef *parameters);
