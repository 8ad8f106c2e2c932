// An index or address as what the lanes of a part share, plus the one term in which they differ.
//
//     &table[row * n + 3 * key[id]]    is    table + 4 * (row * n)    and    12 * key[id]
#pragma once

#include "compiler/analysis/affine.h"
#include "compiler/analysis/shapes.h"

struct lane_index {
    struct affine shared;       // with the pointer among its terms, for an address
    struct affine_term varying; // an integer, with a positive scale
};

// The split is exact. False when the lanes differ in some other way, or in none.
bool lane_index_of(const struct shapes *shapes, LLVMValueRef value, struct lane_index *index);
