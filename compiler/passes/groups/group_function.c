// Needs the regions. Leaves the group function, which runs them for a box of groups, and the
// symbols that the driver looks up.
//
//     region0(lid); region1(lid);
//     // becomes
//     for (group in box) { for (tile in group) region0(tile); for (tile in group) region1(tile); }
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_report.h"
#include "compiler/passes/groups/entry.h"
#include "compiler/passes/groups/item_loops.h"
#include "compiler/passes/groups/passes.h"

struct group {
    struct kernel *kernel;
    LLVMValueRef *parameters;
    LLVMValueRef first[3], end[3]; // positions
    LLVMBasicBlockRef *starts;     // of each region
    LLVMBasicBlockRef dispatch, done;
    struct entry_needs needs;
    double most_cycles; // of any region so far
};

static LLVMValueRef state_word(const struct group *group, unsigned index)
{
    return build_advance_constant(group->parameters[PARAMETER_STATE_OUT],
                                  index * (int64_t)sizeof(int32_t));
}

// Work-items that wait at different barriers: the earliest goes first, so they may yet meet.
static void dispatch_earliest(const struct group *group)
{
    for (unsigned index = 1; index < group->kernel->regions.count; index++) {
        LLVMValueRef waits = build_load(ir.i32, state_word(group, index), sizeof(int32_t));
        LLVMBasicBlockRef later = build_block("later");
        LLVMBuildCondBr(ir.builder, build_compare_constant(LLVMIntNE, waits, 0),
                        group->starts[index], later);
        build_at_end(later);
    }
    LLVMBuildBr(ir.builder, group->done);
}

static void continue_after(const struct group *group, const struct region *region)
{
    const struct kernel *kernel = group->kernel;
    if (kernel->flow == FLOW_APART) {
        LLVMBuildBr(ir.builder, group->dispatch);
        return;
    }
    if (!region->successors.count) {
        LLVMBuildBr(ir.builder, group->done);
        return;
    }
    LLVMBuildMemCpy(ir.builder, group->parameters[PARAMETER_STATE_IN], 8,
                    group->parameters[PARAMETER_STATE_OUT], 8,
                    build_i64((int64_t)kernel->state_bytes));
    const struct region *first = region->successors.items[0];
    LLVMValueRef next = LLVMBuildSwitch(
        ir.builder, build_load(ir.i32, state_word(group, 0), sizeof(int32_t)),
        region->returns ? group->done : group->starts[first->index], region->successors.count);
    LIST_EACH (const struct region *, successor, region->successors)
        LLVMAddCase(next, build_i32(successor->index), group->starts[successor->index]);
}

static void note_tile(struct group *group, const struct tile *tile)
{
    struct entry_needs *needs = &group->needs;
    unsigned slots = tile->extent[AXIS_LANE] * tile_parts(tile);
    needs->slots = slots > needs->slots ? slots : needs->slots;
    if (group->kernel->facts.merged[tile->lane_dimension])
        needs->tile[tile->lane_dimension] = slots / tile->extent[AXIS_ROW];
    if (group->kernel->facts.merged[tile->row_dimension])
        needs->tile[tile->row_dimension] = tile->extent[AXIS_ROW];
}

// The costliest region speaks for the kernel.
static void note_rival(struct group *group, const struct tile_plan *plan)
{
    if (group->kernel->facts.may_expect_lockstep || plan->cycles <= group->most_cycles)
        return;
    group->most_cycles = plan->cycles;
    group->needs.rivals = plan->rivals;
}

static void run_region(struct group *group, const struct region *region)
{
    struct kernel *kernel = group->kernel;
    const struct tile_plan *plan = &region->plan->tiles;
    note_tile(group, &plan->tile);
    note_rival(group, plan);
    if (kernel->report) {
        if (region->index)
            fprintf(kernel->report, "  region %u, after the barrier at line %u: ", region->index,
                    region->line);
        else
            fputs("  region 0: ", kernel->report);
        tile_plan_report(plan, kernel->report);
    }
    build_at_end(group->starts[region->index]);
    if (kernel->flow == FLOW_APART)
        build_store(build_i32(0), state_word(group, region->index), sizeof(int32_t));
    else if (kernel->state_bytes)
        build_store(build_i32(KERNEL_FINISHED), state_word(group, 0), sizeof(int32_t));
    item_loops_build(kernel, region->plan, group->parameters, group->first, group->end);
    bounds_build_barrier_test(kernel, region, group->parameters);
    continue_after(group, region);
}

static void run_regions(struct group *group)
{
    const struct kernel *kernel = group->kernel;
    group->done = build_block("group.done");
    group->starts = SCRATCH_NEW(LLVMBasicBlockRef, kernel->regions.count);
    for (unsigned i = kernel->regions.count; i-- > 0;)
        group->starts[i] = build_block("region");
    for (unsigned parameter = PARAMETER_STATE_IN; parameter <= PARAMETER_STATE_OUT; parameter++) {
        group->parameters[parameter] = build_variable(LLVMArrayType2(ir.i8, kernel->state_bytes));
        LLVMSetAlignment(group->parameters[parameter], 8);
        LLVMBuildMemSet(ir.builder, group->parameters[parameter], LLVMConstNull(ir.i8),
                        build_i64((int64_t)kernel->state_bytes), 8);
    }
    LLVMBuildBr(ir.builder, group->starts[0]);
    if (kernel->flow == FLOW_APART) {
        group->dispatch = build_block("dispatch");
        build_at_end(group->dispatch);
        dispatch_earliest(group);
    }
    LIST_EACH (const struct region *, region, kernel->regions)
        run_region(group, region);
    build_at_end(group->done);
}

static LLVMValueRef global_id_of_group(const struct group *group, unsigned dimension,
                                       LLVMValueRef id)
{
    const LLVMValueRef *parameters = group->parameters + dimension;
    LLVMValueRef count =
        LLVMBuildNUWMul(ir.builder, id, parameters[PARAMETER_ENQUEUED_LOCAL_SIZE], "");
    count = build_operation("llvm.umin", count, parameters[PARAMETER_GLOBAL_SIZE]);
    return LLVMBuildNUWAdd(ir.builder, count, parameters[PARAMETER_GLOBAL_OFFSET], "");
}

// The last coarse group of a box may be short.
static void enter_coarse_group(struct group *group, LLVMValueRef id, LLVMValueRef box_end)
{
    LLVMValueRef *parameters = group->parameters;
    parameters[PARAMETER_GROUP_ID] = id;
    parameters[PARAMETER_GROUP_ORIGIN] =
        build_binary(LLVMAdd, id, parameters[PARAMETER_GLOBAL_OFFSET]);
    group->first[0] = LLVMConstNull(group->kernel->index_type);
    group->end[0] = build_operation("llvm.umin", parameters[PARAMETER_LOCAL_SIZE],
                                    build_binary(LLVMSub, box_end, id));
}

static void enter_group(struct group *group, unsigned dimension, LLVMValueRef id)
{
    const struct kernel *kernel = group->kernel;
    LLVMValueRef *parameters = group->parameters + dimension;
    LLVMValueRef before =
        LLVMBuildNUWMul(ir.builder, id, parameters[PARAMETER_ENQUEUED_LOCAL_SIZE], "");
    parameters[PARAMETER_GROUP_ID] = id;
    parameters[PARAMETER_GROUP_ORIGIN] =
        LLVMBuildNUWAdd(ir.builder, before, parameters[PARAMETER_GLOBAL_OFFSET], "");
    if (!kernel->variant->local_size[0] && !kernel_assumes(kernel, WEFT_ASSUME_UNIFORM_GROUPS))
        parameters[PARAMETER_LOCAL_SIZE] =
            build_operation("llvm.umin", parameters[PARAMETER_ENQUEUED_LOCAL_SIZE],
                            build_binary(LLVMSub, parameters[PARAMETER_GLOBAL_SIZE], before));
    group->first[dimension] = LLVMConstNull(kernel->index_type);
    group->end[dimension] = parameters[PARAMETER_LOCAL_SIZE];
}

// The group function has the parameters of a region. It takes its box in those that it sets itself:
// the first groups as group ids, and the ends as origins.
static void run_box(struct group *group)
{
    const struct kernel *kernel = group->kernel;
    struct build_loop loops[3];
    LLVMValueRef box_end[3];
    for (unsigned d = 3; d-- > 0;) {
        LLVMValueRef box_first = group->parameters[PARAMETER_GROUP_ID + d];
        box_end[d] = group->parameters[PARAMETER_GROUP_ORIGIN + d];
        if (kernel->facts.merged[d]) {
            group->first[d] = global_id_of_group(group, d, box_first);
            group->end[d] = global_id_of_group(group, d, box_end[d]);
        } else {
            loops[d] = build_loop(box_first);
            if (!d && kernel->coarsening > 1)
                enter_coarse_group(group, loops[d].counter, box_end[d]);
            else
                enter_group(group, d, loops[d].counter);
        }
    }
    for (unsigned d = 1; d < 3 && kernel->facts.is_linearised; d++) {
        group->end[0] = build_binary(LLVMMul, group->end[0], group->end[d]);
        group->end[d] = build_integer(kernel->index_type, 1);
    }
    run_regions(group);
    for (unsigned d = 0; d < 3; d++)
        if (!kernel->facts.merged[d])
            build_end_loop(loops[d], build_integer(kernel->index_type, d ? 1 : kernel->coarsening),
                           box_end[d]);
    if (*kernel->applied >> WEFT_OPT_STREAMING_STORES & 1)
        LLVMBuildFence(ir.builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
    LLVMBuildRetVoid(ir.builder);
}

void pass_build_groups(struct kernel *kernel)
{
    struct group group = {.kernel = kernel, .needs = {.tile = {kernel->coarsening, 1, 1}}};
    // Named after the kernel, for profilers.
    LLVMValueRef function = edit_copy_signature(kernel->function, kernel->name, &(struct map){0});
    ir_add_attribute(function, IR_FUNCTION, "noinline", 0);
    group.parameters = SCRATCH_NEW(LLVMValueRef, LLVMCountParams(function));
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        group.parameters[i] = kernel_parameter(kernel, i);
        // These are not yet what the regions get. The count of kept values grows with coarsening.
        if (i < PARAMETER_LOCAL_SIZE || i == PARAMETER_KEPT_COUNT)
            ir_remove_attribute(function, i + 1, "range");
        // This function holds all of the group's work-items, and all that they do with a pointer.
        if (kernel_is_unaliased(kernel, i) ||
            (kernel_is_own_object(kernel, i) && ir_space(group.parameters[i]) == IR_LOCAL))
            ir_add_attribute(function, i + 1, "noalias", 0);
    }
    if (kernel->report)
        fprintf(kernel->report, "kernel %s:\n", kernel->name);
    run_box(&group);
    for (unsigned plan = 0; kernel->report && plan < WEFT_PLAN_COUNT; plan++)
        if (group.needs.rivals >> plan & 1)
            fprintf(kernel->report, "  once it is hot, the %s plan gets a trial\n",
                    weft_plan_name(plan));
    LIST_EACH (const struct region *, region, kernel->regions) {
        LLVMSetLinkage(region->function, LLVMInternalLinkage);
        ir_add_attribute(region->function, IR_FUNCTION, "alwaysinline", 0);
    }
    kernel->function = function;
    entry_build(kernel, &group.needs);
}
