#pragma once

#include "compiler/ir/ir.h"

#include <stdbool.h>

// Returns whether it changed any store.
bool branchless_stores_make(LLVMValueRef function);
