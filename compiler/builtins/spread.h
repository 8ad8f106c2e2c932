// Serves every width and address space of a built-in from its scalar form in the library.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

bool spread_provides(const char *mangled_name);

// Replaces each call to a function that spread_provides() with a library call for each component.
// False when the function is declared with the wrong result.
bool spread_calls(LLVMValueRef function, const char *mangled_name);

// The same for an elementwise intrinsic, with the library function that does its work.
void spread_calls_as(LLVMValueRef intrinsic, const char *scalar_name);
