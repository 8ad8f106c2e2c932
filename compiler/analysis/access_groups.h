// Loads and stores that would gather or scatter, grouped so that each lane moves more at a time.
//
// Neighbouring accesses of one block, such as a struct's fields, become one access of several
// components. Where a loop walks along a row in each work-item, several iterations' worth is moved
// at once, through a buffer on the stack.
#pragma once

#include "compiler/analysis/access_kinds.h"
#include "compiler/analysis/induction.h"

struct access_group {
    LLVMValueRef leader; // the first load or the last store, where the access is made
    struct list members; // in the order of memory
    unsigned components;
    unsigned leader_component; // where the leader's address points

    unsigned iterations; // moved at once, or 0
    const struct cfg_loop *loop;
    struct induction_count count;
};

// From each load or store that is in a group, to its struct access_group.
struct map access_groups_find(const struct shapes *shapes);

// An access that is in none makes a group by itself.
const struct access_group *access_group_of(const struct map *groups, LLVMValueRef access);

struct access_type access_group_type(const struct access_group *group);
