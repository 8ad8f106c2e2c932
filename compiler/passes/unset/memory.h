// Reads, writes and copies shadows at any kind of place. The builder must be before `next`, and is
// left there, though that may then start a new block. Only a buffer needs `next` at all.
#pragma once

#include "compiler/passes/unset/places.h"

// The origin is an i32, which matters only while some bit is unset.
struct shadow {
    LLVMValueRef bits, origin;
};

// For a value of this type.
struct shadow shadow_read(const struct place *place, LLVMTypeRef type, LLVMValueRef next);
void shadow_write(const struct place *place, struct shadow shadow, LLVMValueRef next);

// `byte` is the shadow of the byte that the memory is filled with.
void shadow_fill(const struct place *place, struct shadow byte, LLVMValueRef bytes,
                 LLVMValueRef next);
void shadow_copy(const struct place *to, const struct place *from, LLVMValueRef bytes,
                 LLVMValueRef next);
