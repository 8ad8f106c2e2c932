#include "compiler/analysis/access_plan.h"

static enum access_method choose_method(const struct access_plan *plan)
{
    if (plan->access.kind < ACCESS_GATHER)
        return shape_is_varying(plan->address) ? METHOD_TESTED : METHOD_REGULAR;
    if (plan->group->iterations)
        return METHOD_ROW_BUFFER;
    if (plan->transposed.rows)
        return METHOD_TRANSPOSED;
    return plan->table.vectors ? METHOD_PERMUTED : METHOD_SCATTERED;
}

struct access_plan access_plan_of(const struct shapes *shapes, const struct map *groups,
                                  LLVMValueRef access)
{
    struct access_plan plan = {.group = access_group_of(groups, access),
                               .address = shapes_of(shapes, ir_address(access))};
    if (plan.group->leader != access || !shape_is_varying(shapes_of(shapes, access))) {
        plan.method = plan.group->leader != access ? METHOD_WITH_LEADER : METHOD_SCALAR;
        return plan;
    }
    struct access_type type = access_group_type(plan.group);
    int64_t stride = shape_likely(plan.address);
    plan.is_whole = access_is_whole(shapes, access);
    plan.access = plan.is_whole ? access_classify_whole(type, stride)
                                : access_classify(type, shapes->tile.extent[AXIS_LANE], stride);
    plan.transposed = transposed_access_of(shapes, plan.group);
    plan.table = small_table_of(shapes, plan.group);
    plan.method = choose_method(&plan);
    return plan;
}
