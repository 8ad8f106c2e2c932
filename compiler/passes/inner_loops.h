#pragma once

#include "compiler/passes/item.h"

// For a region whose work-items run one at a time. Returns an optimised function to call in its
// place, in which long loops run several iterations at a time.
LLVMValueRef inner_loops_optimise(struct item_kernel *kernel, LLVMValueRef region);
