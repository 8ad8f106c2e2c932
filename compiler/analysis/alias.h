// Whether accesses may touch the same memory, going by what their pointers are offsets of.
#pragma once

#include "compiler/kernel/kernel.h"

// Whether `access` must keep its place before or after `other`, which may be any instruction. This
// goes by `noalias`. What a function that stays a call says of its own parameters is not to be
// trusted.
bool alias_is_possible(LLVMValueRef access, LLVMValueRef other, bool trusts_parameters);

// Whether any two roots of the item function may lead into the same object.
bool alias_roots_meet(const struct kernel *kernel, const struct list *left,
                      const struct list *right);

// Whether two accesses are to different fields of one array of records, whatever their indices.
bool alias_are_other_fields(LLVMValueRef left, LLVMValueRef right);
