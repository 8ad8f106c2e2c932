// How much stack a kernel's machine code can take.
#pragma once

#include <llvm-c/Types.h>

// Completes WEFT_NEEDS_SYMBOL in an object file, with the sum of the frames of all its functions.
void stack_need_record(LLVMMemoryBufferRef object);
