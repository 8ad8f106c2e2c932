// Finds the stored pointers of a module: those that may come from anywhere but an argument of the
// kernel or the address of a variable.
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

struct points_to;

// The result is in scratch memory.
struct points_to *points_to_analyse(LLVMModuleRef module);

// Whether the instruction may bring in a stored pointer to global or constant memory.
bool points_to_fetches_pointer(struct points_to *analysis, LLVMValueRef instruction);

// Whether anything may write through a pointer that can be traced to this parameter.
bool points_to_is_written(struct points_to *analysis, LLVMValueRef parameter);

// Whether anything may write through a stored pointer.
bool points_to_is_stored_written(struct points_to *analysis);
