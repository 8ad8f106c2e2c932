// Reads and writes the cells of a buffer. These branch, so the builder must be at a block's end.
#pragma once

#include "compiler/passes/unset/places.h"

// The shadow, of this type, of the value at a place.
LLVMValueRef cells_read(const struct place *place, LLVMTypeRef type);

// Notes that this many bytes are set.
void cells_set(const struct place *place, LLVMValueRef bytes);

// Notes that a value with this shadow is there.
void cells_write(const struct place *place, LLVMValueRef shadow);
