// Which instructions have a vector form.
#pragma once

#include "compiler/analysis/shapes.h"

// Whether an instruction with varying operands becomes vector instructions.
bool widenable_instruction(LLVMValueRef instruction);

// Whether a call becomes a call to a vector version of its callee.
bool widenable_call(LLVMValueRef call);

// Whether a sub-group primitive gives the same result in all the lanes of a part.
bool widenable_lanes_agree(const struct shapes *shapes, LLVMValueRef primitive);

struct elementwise {
    const char *name;
    unsigned vector_operands; // any others stay as they are
    bool converts;            // it is overloaded on its operand's type too
};

// NULL unless the call is to an intrinsic that works on vectors element by element.
const struct elementwise *widenable_intrinsic(LLVMValueRef call);
// Whether it is to one that gives a number, and whether that overflowed.
bool widenable_reports_overflow(LLVMValueRef call);
