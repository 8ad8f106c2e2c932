// Builds the code that runs a scalar function for a whole tile of work-items.
#pragma once

#include "compiler/analysis/shapes.h"

// Builds at the builder's position, and leaves it after the new code. `parameters` are those of
// the tile's first work-item. `tail` says which lanes exist, of which the first always does; NULL
// means all. With `report`, says there what is not done as plain vectors.
void vectorise_region(const struct shapes *shapes, const LLVMValueRef *parameters,
                      LLVMValueRef tail, FILE *report);
