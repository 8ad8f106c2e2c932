// The loops that run one region for all the work-items of a group, or of several merged groups.
#pragma once

#include "compiler/cost/tile_plan.h"
#include "compiler/passes/groups/guard_bounds.h"

struct region_plan {
    struct guard_bounds guards;
    struct tile_plan tiles;
    LLVMValueRef scalar; // the function that runs one work-item
};

static inline bool region_is_scalar(const struct region *region)
{
    return !region->plan->tiles.full && !region->plan->tiles.masked;
}

// Runs the positions first[d] <= position < end[d]. The parameters that tell work-items apart are
// set here.
void item_loops_build(const struct kernel *kernel, const struct region_plan *plan,
                      LLVMValueRef *parameters, const LLVMValueRef *first, const LLVMValueRef *end);
