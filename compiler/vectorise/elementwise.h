// One operation of the scalar code, for all lanes.
#pragma once

#include "compiler/ir/ir.h"

// The same operation as a scalar instruction, on vectors.
LLVMValueRef emit_elementwise(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type);

// Calls the same intrinsic as `call`, at other types.
LLVMValueRef emit_overloaded(LLVMValueRef call, LLVMTypeRef *types, unsigned type_count,
                             LLVMValueRef *operands);
