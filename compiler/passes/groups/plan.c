// Needs canonical regions. Leaves each with a plan: the bounds that its guards set, and the tile
// that the cost model chooses. The code is unchanged.
//
//     if (lid < 32) sums[lid] += sums[lid + 32];
//     // gets the plan
//     // 32 work-items, as 2 columns of 16 lanes along dimension 0
#include "compiler/passes/groups/item_loops.h"
#include "compiler/passes/groups/passes.h"

void pass_plan_regions(struct kernel *kernel)
{
    LIST_EACH (struct region *, region, kernel->regions) {
        const struct cfg *cfg = cfg_build(region->function);
        struct region_plan *plan = region->plan = SCRATCH_NEW(struct region_plan, 1);
        plan->guards = guard_bounds_find(kernel, cfg);
        plan->tiles = tile_plan_choose(kernel, cfg, plan->guards.expected);
        plan->scalar = region->function;
    }
}
