// Whether two accesses may touch the same memory, going by what their pointers are offsets of.
#pragma once

#include "compiler/ir/ir.h"

// `other` may be any instruction. What a function that stays a call says of its own parameters is
// not to be trusted.
bool overlap_is_possible(LLVMValueRef access, LLVMValueRef other, bool trusts_parameters);
