// LLVM takes a read of a private variable that was never set for undefined, and deletes the code
// that depends on it. So every variable is filled where its life begins.
//
// Small variables are filled with zeros. That would cost too much for a large array, which is
// filled with a byte that LLVM cannot know, and only until LLVM has done with it.
#pragma once

#include "compiler/ir/ir.h"

// Whether this is the fill of a large array.
bool unset_is_fill(LLVMValueRef instruction);
