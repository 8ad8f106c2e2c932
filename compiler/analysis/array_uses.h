// Memory that only one work-item or group can see, and what accesses it.
#pragma once

#include "compiler/ir/ir.h"

struct array_uses {
    LLVMValueRef variable;
    struct list pointers; // into it, itself first
    struct list accesses; // loads and stores
    bool escapes;         // there may be others
    struct map offsets;
};

struct list array_uses_private_variables(LLVMValueRef function);

struct array_uses *array_uses_find(LLVMValueRef variable);

// Builds, as an i32, how far an access's address is into an array that does not escape. This moves
// the builder.
LLVMValueRef array_uses_offset(struct array_uses *array, LLVMValueRef pointer);
