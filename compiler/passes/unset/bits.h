// The *shadow* of a value has a bit for each of its bits, which is 1 where that is unset. It has
// the value's shape, with integers for its scalars.
#pragma once

#include "compiler/ir/ir.h"

LLVMTypeRef bits_type(LLVMTypeRef type);

// Whether any bit is 1, as a scalar.
LLVMValueRef bits_any(LLVMValueRef shadow);

// A shadow of another type, which is unset wherever it may depend on an unset bit: in the same
// component if they have as many, or else everywhere.
LLVMValueRef bits_spread(LLVMValueRef shadow, LLVMTypeRef type);

// The shadow of an instruction that computes or exchanges values, from those of its operands.
LLVMValueRef bits_compute(LLVMValueRef instruction, LLVMValueRef (*shadow_of)(void *, LLVMValueRef),
                          void *context);

// Moves an integer between lanes, to those that get the result of this sub-group primitive from it.
// Where several meet, it combines them by `operation`.
LLVMValueRef bits_exchange(LLVMValueRef primitive, LLVMValueRef value, int operation);
