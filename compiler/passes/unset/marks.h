// What the source says about unset values, in forms that outlast LLVM's first passes.
#pragma once

#include "compiler/kernel/kernel.h"
#include "compiler/kernel/race_calls.h"

// A *source* is a call that returns its first operand, and says that this is the value of a private
// variable which has not been set. Its second is a constant with the variable's description.
#define MARKS_SOURCE IR_ARITHMETIC_PREFIX "unset"
struct marks_variable {
    uint32_t line;
    char texts[]; // its name, then its file's
};

// A call whose operand is the condition of one of the program's own branches.
#define MARKS_BRANCH "weft.unset.branch"

// Metadata on a branch or a store of the library's, which does not use its value.
#define MARKS_NO_USE "weft.unset.no_use"

// Metadata on a store that has to be of a set value if it is to global memory. The stores that
// LLVM makes of a struct's copy have none.
#define MARKS_STORE "weft.unset.store"

// Marks an access as one that the checker has added, and returns it.
LLVMValueRef marks_as_shadow(LLVMValueRef access);

// Calls the function of this name, which it declares for these types.
LLVMValueRef marks_build_call(const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                              unsigned count);

// Says that a function returns, and which memory it touches, as LLVM's `memory` attribute does.
void marks_describe(LLVMValueRef function, uint64_t memory);

// Removes every source and branch mark from the module.
void marks_remove(void);
