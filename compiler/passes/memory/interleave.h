// Lays several copies of an array out side by side, granule by granule, so that the same index in
// each copy is one vector access.
#pragma once

#include "compiler/analysis/array_uses.h"

struct interleaving {
    unsigned granule;
    LLVMValueRef base;
    LLVMValueRef count, slot; // i32: how many copies there are, and which is this work-item's
};

// The commonest element size, lowered until every access covers whole granules or lies within one.
// 0 when the array cannot be interleaved.
unsigned interleave_granule(const struct array_uses *array);

// Rewrites one of the array's accesses. All the copies together must be under 2 GiB.
void interleave_access(struct array_uses *array, const struct interleaving *layout,
                       LLVMValueRef access);
