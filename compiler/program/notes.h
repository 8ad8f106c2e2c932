// Metadata on a function or a variable, which lasts through linking and program binaries.
#pragma once

#include <llvm-c/Core.h>
#include <stdint.h>

// An operand of the note with this name, or NULL.
LLVMValueRef notes_get(LLVMValueRef global, const char *name, unsigned index);
uint32_t notes_number(LLVMValueRef global, const char *name, unsigned index); // or 0
// Lives as long as the context. Empty if there is none.
const char *notes_text(LLVMValueRef global, const char *name, unsigned index);

// These add an operand to the note, which they make if there is none.
void notes_add_number(LLVMValueRef global, const char *name, uint32_t number);
void notes_add_text(LLVMValueRef global, const char *name, const char *text);
