// Loads and stores that would gather or scatter, grouped so that each lane moves more at a time.
//
// Neighbouring accesses of one block, such as a struct's fields, become one access of several
// components. Where a loop walks along a row in each work-item, several iterations' worth is moved
// at once, through a buffer on the stack.
#pragma once

#include "compiler/ir/linear.h"
#include "compiler/vectorise/access.h"

struct bundle {
    LLVMValueRef leader; // the first load or the last store, where the access is made
    struct list members; // in the order of memory
    unsigned components;
    unsigned leader_component; // where the leader's address points

    unsigned iterations; // moved at once, or 0
    const struct cfg_loop *loop;
    struct linear_count count;
};

// From each load or store that is in a bundle, to its struct bundle.
struct map bundles_find(const struct shapes *shapes);

// An access that is in none makes a bundle by itself.
const struct bundle *bundle_of(const struct map *bundles, LLVMValueRef access);

struct access_type bundle_type(const struct bundle *bundle);
