// Scalar code that runs before a tile, on values that are early.
#pragma once

#include "compiler/analysis/shapes.h"

// Builds the test that all speculations hold for the tile that starts at these parameter values.
// NULL when there are none.
LLVMValueRef speculation_build_check(const struct shapes *shapes, const LLVMValueRef *parameters);

// For a division that is built away from its branch, which may be what kept the divisor safe.
LLVMValueRef speculation_safe_divisor(LLVMValueRef division, LLVMValueRef divisor);

// Builds an early value for the work-item with these parameter values.
LLVMValueRef speculation_build_early(LLVMValueRef value, const LLVMValueRef *parameters,
                                     struct map *built);
