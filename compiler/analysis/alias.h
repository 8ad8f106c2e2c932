// Whether accesses may touch the same memory, going by what their pointers are offsets of.
#pragma once

#include "compiler/kernel/kernel.h"

// Whether `access` must keep its place before or after `other`, which may be any instruction. This
// goes by `noalias`. What a function that stays a call says of its own parameters is not to be
// trusted.
bool alias_is_possible(LLVMValueRef access, LLVMValueRef other, bool trusts_parameters);

// All that a pointer may be an offset of, through phis and selects too.
struct list alias_roots(LLVMValueRef pointer);

// Whether any two such roots of the item function may lead into the same object.
bool alias_roots_meet(const struct kernel *kernel, const struct list *left,
                      const struct list *right);

// Whether two accesses are to different fields of one array of records, whatever their indices.
bool alias_are_other_fields(LLVMValueRef left, LLVMValueRef right);

// The pointers that are derived from a root, itself first.
struct alias_uses {
    struct list pointers;
    bool is_captured; // one is stored, passed on or becomes an integer, so there may be others
};

struct alias_uses alias_uses_of(LLVMValueRef root);
