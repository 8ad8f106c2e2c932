// What modules of C++ for OpenCL have, and those of OpenCL C do not.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// Needs the front end's module. Drops comdats, which would tie together what shards take apart, and
// the hints that a constant object has been constructed.
void cxx_drop_hints(LLVMModuleRef module);

// Needs a linked module. If it has program-scope objects to construct, adds WEFT_CONSTRUCTOR_KERNEL
// as its last kernel, and returns true.
bool cxx_add_constructor_kernel(LLVMModuleRef module);
