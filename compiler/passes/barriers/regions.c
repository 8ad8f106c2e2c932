// Needs a kernel with its memory placed. Leaves one function for each region: all that a work-item
// can run from the start, or from one barrier, until its next barrier. Regions may share blocks,
// which are then copied. That is right for any control flow.
//
//     x = a[lid]; barrier(...); b[lid] = x;
//     // becomes
//     region0() { kept[lid] = a[lid]; }    region1() { b[lid] = kept[lid]; }
#include "compiler/analysis/uniformity.h"
#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/barriers/changing_loads.h"
#include "compiler/passes/barriers/live_values.h"
#include "compiler/passes/barriers/passes.h"

struct splitter {
    struct kernel *kernel;
    const struct cfg *cfg;
    const struct live_values *live;
    struct map regions; // by the block that each starts with
};

// One region while it is built.
struct extraction {
    struct region *region;
    const struct cfg_block *start;
    struct list blocks, barriers; // its own, and those at which it ends
    struct map copies;
    struct map variables; // for values that it both receives and defines again
};

static void isolate_barriers(LLVMValueRef primitive)
{
    struct list barriers = ir_users(primitive);
    LIST_EACH (LLVMValueRef, barrier, barriers) {
        edit_split_before(barrier);
        LLVMBuildBr(ir.builder, LLVMGetInstructionParent(barrier));
    }
}

static bool parts_at_barrier(const struct shapes *shapes, const struct cfg_block *branch)
{
    const struct cfg_block *meeting = shapes->blocks[branch->index].reconvergence;
    struct list work = {0};
    struct map seen = {0};
    LIST_EACH (struct cfg_block *, successor, branch->successors)
        list_add(&work, successor);
    LIST_EACH (const struct cfg_block *, block, work) {
        if (block == meeting || !map_mark(&seen, block))
            continue;
        if (live_values_is_barrier(block->block))
            return true;
        LIST_EACH (struct cfg_block *, successor, block->successors)
            list_add(&work, successor);
    }
    return false;
}

static enum barrier_flow find_flow(const struct shapes *shapes)
{
    const struct cfg *cfg = shapes->cfg;
    bool *leads_to_barrier = SCRATCH_NEW(bool, cfg->blocks.count);
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        leads_to_barrier[block->index] = live_values_is_barrier(block->block);
    cfg_spread(cfg, leads_to_barrier, false);
    enum barrier_flow flow = FLOW_TOGETHER;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
        if (!shapes->blocks[block->index].is_divergent || !parts_at_barrier(shapes, block))
            continue;
        unsigned sides = 0;
        LIST_EACH (const struct cfg_block *, successor, block->successors)
            sides += leads_to_barrier[successor->index];
        if (sides > 1)
            return FLOW_APART;
        flow = FLOW_SURVIVORS;
    }
    return flow;
}

static void find_blocks(const struct splitter *splitter, struct extraction *extraction)
{
    struct list blocks = live_values_region_blocks(extraction->start, &extraction->barriers);
    LIST_EACH (const struct cfg_block *, block, blocks) {
        list_add(&extraction->blocks, block->block);
        extraction->region->returns |= !block->successors.count;
    }
    LIST_EACH (const struct cfg_block *, barrier, extraction->barriers)
        list_add(&extraction->region->successors, map_get(&splitter->regions, barrier));
}

static LLVMValueRef resume_address(const struct kernel *kernel)
{
    return kernel_kept_address(kernel, kernel->resume_offset, sizeof(int32_t));
}

// Leaves the builder where the work-items that wait at this region go on.
static void skip_absent_items(const struct kernel *kernel, const struct region *region)
{
    if (kernel->flow == FLOW_TOGETHER || !region->index)
        return;
    LLVMBasicBlockRef absent = build_block("absent"), present = build_block("present");
    LLVMValueRef resume = build_load(ir.i32, resume_address(kernel), sizeof(int32_t));
    LLVMBuildCondBr(ir.builder, build_compare_constant(LLVMIntEQ, resume, region->index), present,
                    absent);
    build_at_end(absent);
    LLVMBuildRetVoid(ir.builder);
    build_at_end(present);
}

static void receive_values(const struct splitter *splitter, struct extraction *extraction)
{
    struct map own = {0};
    LIST_EACH (LLVMBasicBlockRef, block, extraction->blocks)
        map_mark(&own, block);
    LIST_EACH (const struct live_value *, entry,
               splitter->live->at_barrier[extraction->start->index]) {
        LLVMValueRef value = live_values_restore(splitter->live, entry->value, &extraction->copies);
        if (!map_get(&own, LLVMGetInstructionParent(entry->value)))
            continue;
        LLVMValueRef variable = build_variable(LLVMTypeOf(value));
        build_write(variable, value);
        map_put(&extraction->variables, entry->value, variable);
    }
}

static void route_through_variable(LLVMValueRef definition, LLVMValueRef variable)
{
    struct list users = ir_users(definition);
    LIST_EACH (LLVMValueRef, user, users)
        for (unsigned i = 0; i < ir_operand_count(user); i++) {
            if (LLVMGetOperand(user, i) != definition)
                continue;
            build_before_use(user, i);
            LLVMSetOperand(user, i, build_read(variable));
        }
    build_after(definition);
    build_write(variable, definition);
}

static void note_resume_point(const struct kernel *kernel, int index)
{
    if (kernel->flow != FLOW_TOGETHER)
        build_store(build_i32(index), resume_address(kernel), sizeof(int32_t));
    if (index == KERNEL_FINISHED)
        return;
    LLVMValueRef state = kernel_parameter(kernel, PARAMETER_STATE_OUT);
    if (kernel->flow == FLOW_APART)
        build_store(build_i32(1), build_advance_constant(state, index * (int64_t)sizeof(int32_t)),
                    sizeof(int32_t));
    else
        build_store(build_i32(index), state, sizeof(int32_t));
}

static void end_at_barrier(const struct splitter *splitter, const struct extraction *extraction,
                           const struct cfg_block *barrier)
{
    LIST_EACH (const struct live_value *, entry, splitter->live->at_barrier[barrier->index])
        if (map_get(&extraction->copies, LLVMGetInstructionParent(entry->value)))
            live_values_save(splitter->live, entry, map_get(&extraction->copies, entry->value));
    const struct region *next = map_get(&splitter->regions, barrier);
    note_resume_point(splitter->kernel, (int)next->index);
    LLVMBuildRetVoid(ir.builder);
}

static void extract(const struct splitter *splitter, const struct cfg_block *start)
{
    struct kernel *kernel = splitter->kernel;
    struct extraction extraction = {.region = map_get(&splitter->regions, start), .start = start};
    find_blocks(splitter, &extraction);
    LLVMValueRef function = extraction.region->function =
        edit_copy_signature(kernel->function, "weft.region", &extraction.copies);
    LLVMSetLinkage(function, LLVMExternalLinkage);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    skip_absent_items(kernel, extraction.region);
    receive_values(splitter, &extraction);
    LLVMBasicBlockRef prologue = LLVMGetInsertBlock(ir.builder);

    struct map exits = {0};
    LIST_EACH (const struct cfg_block *, barrier, extraction.barriers)
        map_put(&exits, barrier->block,
                LLVMAppendBasicBlockInContext(ir.context, function, "barrier"));
    edit_copy_blocks(function, &extraction.blocks, &extraction.copies, &exits);
    build_at_end(prologue);
    LLVMBuildBr(ir.builder, map_get(&extraction.copies, start->block));
    if (extraction.region->index)
        LLVMInstructionEraseFromParent(
            map_get(&extraction.copies, LLVMGetFirstInstruction(start->block)));

    LIST_EACH (const struct cfg_block *, barrier, extraction.barriers) {
        build_at_end(map_get(&exits, barrier->block));
        end_at_barrier(splitter, &extraction, barrier);
    }
    LIST_EACH (LLVMBasicBlockRef, block, extraction.blocks) {
        LLVMValueRef terminator = LLVMGetBasicBlockTerminator(map_get(&extraction.copies, block));
        build_before(terminator);
        if (!LLVMGetNumSuccessors(terminator))
            note_resume_point(kernel, KERNEL_FINISHED);
    }
    LIST_EACH (const struct live_value *, entry, splitter->live->at_barrier[start->index])
        if (map_get(&extraction.variables, entry->value))
            route_through_variable(map_get(&extraction.copies, entry->value),
                                   map_get(&extraction.variables, entry->value));
    run_llvm(kernel, function, "mem2reg");
    run_llvm_tidy(kernel, function);
}

// A region does not see the loop that it is part of, so it is told which way is usual.
static void favour_barrier_loops(const struct cfg *cfg)
{
    LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
        if (!cfg_leaves_loop(block) || !live_values_has_barrier(cfg, block->loop))
            continue;
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->block);
        bool stays = cfg_loop_has(block->loop, cfg_find(cfg, LLVMGetSuccessor(branch, 0)));
        build_set_odds(branch, stays ? BUILD_LIKELY : BUILD_UNLIKELY);
    }
}

// Regions take their parameters' attributes from the item function, which is not optimised again.
static void mark_unaliased(const struct splitter *splitter)
{
    LLVMValueRef function = splitter->kernel->function;
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        if (kernel_is_unaliased(splitter->kernel, i) &&
            !live_values_hide_parameter(splitter->live, LLVMGetParam(function, i)))
            ir_add_attribute(function, i + 1, "noalias", 0);
}

static struct region *add_region(struct kernel *kernel)
{
    struct region *region = SCRATCH_NEW(struct region, 1);
    region->index = kernel->regions.count;
    list_add(&kernel->regions, region);
    return region;
}

void pass_split_regions(struct kernel *kernel)
{
    LLVMValueRef barrier = LLVMGetNamedFunction(ir.module, PRIMITIVE_BARRIER);
    if (!barrier || !LLVMGetFirstUse(barrier)) {
        struct region *region = add_region(kernel);
        region->function = kernel->function;
        region->returns = true;
        return;
    }
    isolate_barriers(barrier);
    const struct cfg *cfg = cfg_build(kernel->function);
    struct map changing_loads = changing_loads_find(kernel, cfg);
    const struct shapes *shapes = uniformity_of_group(kernel, cfg, changing_loads);
    if (live_values_split_inductions(shapes))
        shapes = uniformity_of_group(kernel, cfg, changing_loads);
    struct splitter splitter = {.kernel = kernel, .cfg = shapes->cfg};
    struct list starts = {0};
    LIST_EACH (struct cfg_block *, block, shapes->cfg->blocks) {
        if (block->index && !live_values_is_barrier(block->block))
            continue;
        struct region *region = add_region(kernel);
        struct bounds_site site =
            bounds_site_of(LLVMGetFirstInstruction(block->block), WEFT_VIOLATION_BARRIER);
        region->line = block->index ? site.line : 0;
        region->file = site.file;
        map_put(&splitter.regions, block, region);
        list_add(&starts, block);
    }
    favour_barrier_loops(shapes->cfg);
    kernel->flow = find_flow(shapes);
    kernel->state_bytes =
        sizeof(int32_t) * (kernel->flow == FLOW_APART ? kernel->regions.count : 1);
    if (kernel->flow != FLOW_TOGETHER)
        kernel->resume_offset =
            kernel_reserve(kernel, &kernel->kept_bytes, sizeof(int32_t), sizeof(int32_t));
    splitter.live = live_values_find(kernel, shapes);
    mark_unaliased(&splitter);
    LIST_EACH (const struct cfg_block *, start, starts)
        extract(&splitter, start);
    LLVMDeleteFunction(kernel->function);
    kernel->function = ((const struct region *)kernel->regions.items[0])->function;
}
