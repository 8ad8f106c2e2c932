// What a program names and the device lacks: undefined functions and variables, and inline
// assembly.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// Whether a function or variable is neither in its module nor a built-in.
bool undefined_is(LLVMValueRef global);

// Other drivers link after they optimise, so programs name such things in code that never runs:
//
//     int on_gpu = 0;
//     if (on_gpu) gpu_only();
//
// Needs a linked module. If optimisation leaves a kernel no use of one, its calls become traps, or
// the variable is defined as zero. Returns whether that changed the module.
bool undefined_remove_dead(LLVMModuleRef module);
