#pragma once

#include "compiler/ir/ir.h"

// Whether this is a built-in that pass_specialise inlines, and so no earlier pass may.
bool specialise_is_candidate(LLVMValueRef function);
