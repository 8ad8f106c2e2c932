// Replaces calls to the regular families of built-ins with instructions.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

bool expand_provides(const char *mangled_name);

// Expands every call to a function that expand_provides(). What it writes may call the library.
// False when the function is declared with the wrong result.
bool expand_calls(LLVMValueRef function, const char *mangled_name);
