#pragma once

#include "compiler/kernel/kernel.h"

// For a region whose work-items run one at a time. Returns an optimised function to call in its
// place, in which long loops run several iterations at a time.
LLVMValueRef inner_loops_optimise(struct kernel *kernel, LLVMValueRef region);
