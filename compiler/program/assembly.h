// Empty inline assembly, with which programs steer other compilers.
#pragma once

#include "compiler/ir/scratch.h"

#include <llvm-c/Core.h>

// Needs the front end's module. Replaces each statement that has no instruction by what it means:
// an output gets the input that is tied to it, and a "memory" clobber keeps accesses on their side.
void assembly_remove_empty(LLVMModuleRef module);

// The calls of inline assembly, empty or not.
struct list assembly_find_calls(LLVMModuleRef module);
