// The loops that run one region for all the work-items of a group, or of several merged groups.
#pragma once

#include "compiler/cost/tile_plan.h"
#include "compiler/passes/groups/guard_bounds.h"

struct item_loops {
    const struct kernel *kernel;
    const struct region *region;
    struct guard_bounds guards;
    struct tile_plan plan;
    LLVMValueRef scalar; // the function that runs one work-item
};

struct item_loops item_loops_plan(struct kernel *kernel, const struct region *region);

// Runs the positions first[d] <= position < end[d]. The parameters that tell work-items apart are
// set here.
void item_loops_build(const struct item_loops *loops, LLVMValueRef *parameters,
                      const LLVMValueRef *first, const LLVMValueRef *end);
