// The passes that remove what LLVM compiles wrongly. tests/passes/llvm_bugs.c says when each can
// go.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_lower_lone_stores(struct kernel *kernel);
void pass_select_masked_steps(struct kernel *kernel);
void pass_pad_masks(struct kernel *kernel);

// What they remove, for the contracts to look for.
bool lone_stores_matches(LLVMValueRef instruction);
bool masked_steps_matches(LLVMValueRef instruction);
bool pad_masks_matches(LLVMValueRef instruction);
