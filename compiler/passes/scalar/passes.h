// The passes that improve the item function as scalar code.
#pragma once

#include "compiler/kernel/kernel.h"

void pass_expand_copies(struct kernel *kernel);
void pass_carry_recurrences(struct kernel *kernel);
void pass_simplify(struct kernel *kernel);
void pass_promote_small_arrays(struct kernel *kernel);
void pass_split_vectors(struct kernel *kernel);
void pass_fill_unset(struct kernel *kernel);
void pass_drop_fills(struct kernel *kernel);
void pass_select_variable_indices(struct kernel *kernel);

// What they remove, for the contracts to look for.
bool copies_is_hint(LLVMValueRef instruction);
bool copies_is_small(LLVMValueRef instruction);
