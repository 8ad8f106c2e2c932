#pragma once

#include "compiler/ir/ir.h"

// Works out specialised_index and specialised_fraction for each image coordinate that is an integer
// plus a constant, such as `x + 0.5f`. Its address then stays linear in the work-item's id.
void image_coordinates_fold(LLVMValueRef function);
