#pragma once

#include "compiler/ir/ir.h"

#include <stdbool.h>

// Returns whether it changed any store.
bool steer_stores(LLVMValueRef function);
