// Memory that only one work-item or group can see, and what accesses it.
#pragma once

#include "compiler/ir/ir.h"

struct private_array {
    LLVMValueRef variable;
    struct list pointers; // into it, itself first
    struct list accesses; // loads and stores
    bool escapes;         // there may be others
    struct map offsets;
};

struct list private_array_variables(LLVMValueRef function);

struct private_array *private_array_find(LLVMValueRef variable);

// Builds, as an i32, how far an access's address is into an array that does not escape. This moves
// the builder.
LLVMValueRef private_array_offset(struct private_array *array, LLVMValueRef pointer);
