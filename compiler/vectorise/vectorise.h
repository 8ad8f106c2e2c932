// Builds the code that runs a scalar function for a whole tile of work-items.
#pragma once

#include "compiler/analysis/shapes.h"

// Builds at the builder's position, and leaves it after the new code. `parameters` are those of
// the tile's first work-item. `tail` says which lanes exist, of which the first always does; NULL
// means all. With `report`, says there what is not done as plain vectors.
void vectorise_region(const struct shapes *shapes, const LLVMValueRef *parameters,
                      LLVMValueRef tail, FILE *report);

// Whether an instruction with varying operands becomes vector instructions.
bool vectorise_can_widen(LLVMValueRef instruction);

// Whether a call becomes a call to a vector version of its callee.
bool vectorise_can_widen_call(LLVMValueRef call);

// Whether a sub-group primitive gives the same result in all the lanes of a part.
bool vectorise_lanes_agree(const struct shapes *shapes, LLVMValueRef primitive);
