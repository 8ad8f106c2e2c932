// A function that only computes is vectorised once, and called with vectors and a mask.
#pragma once

#include "compiler/vectorise/emitter.h"

void emit_vector_call(struct emitter *emitter, LLVMValueRef call);

// The vector version of a function that stays a call.
struct vector_callee {
    LLVMValueRef scalar, vector;
    bool is_masked; // its last parameter says which lanes are on
};
