// Images, samplers and events as pointers.
#pragma once

#include <llvm-c/Core.h>

// Gives every value of an opaque type the type of a pointer to constant memory. Calls that make a
// sampler from its bits, and the library's __weft_opaque(), become the plain casts that they are.
void opaque_lower(LLVMModuleRef module);
