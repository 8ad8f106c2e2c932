// Brings into the open what the checks could not otherwise see.
#pragma once

#include "compiler/kernel/kernel.h"

// A call's copy of a `byval` argument becomes one that the caller makes.
void expose_argument_copies(LLVMValueRef function);

// With debug information, variables stay in memory. A pointer that is read from one then gets its
// origin from what was written there, and keeps the value that a debugger may have changed.
void expose_pointer_variables(struct kernel *kernel, LLVMValueRef function);

// Once a struct's copies are taken apart, a member pointer is read from the argument block. It
// becomes the argument that stands for it, and so needs no look-up.
void expose_member_pointers(const struct kernel *kernel);
