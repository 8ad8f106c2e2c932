// Input for the programs that build the library.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

// Ends the program with a message on failure. A lazy module reads a function when it is linked.
LLVMModuleRef files_read_bitcode(LLVMContextRef context, const char *path, bool is_lazy);
