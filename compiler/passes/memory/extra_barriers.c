// A region is all that can run from one barrier to the next, so after n barriers that may each be
// skipped, the code is copied n times.
//
// Needs a canonical kernel whose private arrays are not yet placed, and in which no work-item waits
// for another. Leaves a barrier where too many regions would meet, if every work-item gets there
// exactly once. Such a barrier changes no result.
//
//     if (a) barrier(); if (b) barrier(); if (c) barrier(); if (d) barrier(); f();
//     // becomes
//     if (a) barrier(); if (b) barrier(); if (c) barrier(); if (d) barrier(); barrier(); f();

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/passes/memory/passes.h"

enum { MOST_COPIES = 4 };

// The barriers, and the kernel's start, from which a block can be reached with no other between.
// Back edges are left out, which only lets a few more regions meet.
static struct list arrivals(const struct cfg_block *block, const struct list *departures)
{
    struct list starts = {0};
    if (!block->index)
        list_add(&starts, block->block);
    LIST_EACH (const struct cfg_block *, from, block->predecessors)
        LIST_EACH (void *, start, departures[from->index])
            if (starts.count <= MOST_COPIES && !list_has(&starts, start))
                list_add(&starts, start);
    return starts;
}

static bool is_reached_once_by_all(const struct cfg_block *block, const struct list *ends)
{
    LIST_EACH (const struct cfg_block *, end, *ends)
        if (!cfg_dominates(block, end))
            return false;
    return !block->loop;
}

void pass_add_barriers(struct kernel *kernel)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(ir.module, PRIMITIVE_BARRIER);
    struct list barriers = primitive ? ir_users(primitive) : (struct list){0};
    if (barriers.count < MOST_COPIES || kernel->facts.may_wait)
        return;
    const struct cfg *cfg = cfg_build(kernel->function);
    struct list ends = {0};
    LIST_EACH (struct cfg_block *, block, cfg->blocks)
        if (!block->successors.count)
            list_add(&ends, block);
    bool *has_barrier = SCRATCH_NEW(bool, cfg->blocks.count);
    LIST_EACH (LLVMValueRef, barrier, barriers)
        has_barrier[cfg_block_of(cfg, barrier)->index] = true;
    struct list *departures = SCRATCH_NEW(struct list, cfg->blocks.count), crowded = {0};
    LIST_EACH (struct cfg_block *, block, cfg->blocks) {
        struct list starts = arrivals(block, departures);

        bool gets_one = starts.count > MOST_COPIES && !has_barrier[block->index] &&
                        is_reached_once_by_all(block, &ends);
        if (gets_one)
            list_add(&crowded, block);
        if (gets_one || has_barrier[block->index])
            list_add(&departures[block->index], block);
        else
            departures[block->index] = starts;
    }
    LIST_EACH (const struct cfg_block *, block, crowded) {
        LLVMValueRef first = LLVMGetFirstInstruction(block->block);
        while (LLVMIsAPHINode(first))
            first = LLVMGetNextInstruction(first);

        build_before(first);
        build_copy(barriers.items[0], NULL);
        kernel_note(kernel, WEFT_OPT_EXTRA_BARRIERS);
    }
}
