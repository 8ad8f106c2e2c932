// Needs a simplified kernel. Leaves fewer checks: none that the range of its index proves or that
// an earlier one covers, one for indices in a block that differ by a constant, and none in a loop
// that does not change it.
//
//     check(i); check(i + 1); check(i + 2);
//     // becomes one check of three elements,
//     check(i);
#include "compiler/analysis/affine.h"
#include "compiler/analysis/ranges.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/run_llvm.h"

#include "compiler/passes/checks/passes.h"

enum { MAX_CHOICES = 32, MAX_DISTANCE = 1 << 28, LOOK_BACK = 64 };

struct cluster {
    LLVMValueRef call;
    const struct cfg_block *block;
    unsigned stretch; // counts the ends of blocks, and the calls that no check may move across
    struct affine sum;
    bool has_sum;
    struct bounds_check check;
};

// Whether the earlier cluster now does the work of a check with one site.
static bool absorb(struct cluster *earlier, const struct cluster *later)
{
    int64_t units = (int64_t)((uint64_t)later->sum.constant - (uint64_t)earlier->sum.constant);
    if (earlier->check.object != later->check.object ||
        earlier->check.shift != later->check.shift || units < -MAX_DISTANCE ||
        units > MAX_DISTANCE || !earlier->has_sum || !later->has_sum ||
        !affine_same_terms(&earlier->sum, &later->sum) ||
        !cfg_dominates(earlier->block, later->block))
        return false;
    struct bounds_site site = *(const struct bounds_site *)later->check.sites.items[0];
    site.distance = units * ((int64_t)1 << later->check.shift);
    struct bounds_span span = bounds_span_of(&earlier->check);
    bool is_covered =
        site.distance >= span.start && site.distance + (int64_t)site.bytes <= span.end;
    if (earlier->stretch != later->stretch)
        return is_covered;
    struct bounds_site *kept = SCRATCH_NEW(struct bounds_site, 1);
    *kept = site;
    list_add(&earlier->check.sites, kept);
    return true;
}

// Whether a value lies between 0 and `highest`.
static bool is_within(const struct kernel *kernel, LLVMValueRef value, uint64_t highest,
                      unsigned *budget)
{
    // With no tile, a range is that of the real work-items.
    struct range range = range_of(&(struct shapes){.kernel = kernel, .scope = SHAPE_GROUP}, value);
    if (range.low >= 0 && (uint64_t)range.high <= highest)
        return true;
    LLVMOpcode opcode = *budget ? ir_opcode(value) : 0;
    *budget -= opcode != 0;
    if (opcode == LLVMSelect)
        return is_within(kernel, LLVMGetOperand(value, 1), highest, budget) &&
               is_within(kernel, LLVMGetOperand(value, 2), highest, budget);
    return (opcode == LLVMSExt || opcode == LLVMZExt) &&
           LLVMTypeOf(LLVMGetOperand(value, 0)) == ir.i32 &&
           is_within(kernel, LLVMGetOperand(value, 0), highest, budget);
}

static bool is_proven(const struct kernel *kernel, const struct bounds_check *check,
                      LLVMValueRef index)
{
    uint64_t bytes = (uint64_t)bounds_span_of(check).end, size = check->object->size;
    if (check->object->kind == WEFT_OBJECT_ARGUMENT || size < bytes)
        return false;
    return is_within(kernel, index, (size - bytes) >> check->shift, &(unsigned){MAX_CHOICES});
}

static void gather(const struct kernel *kernel, struct list *clusters, struct cluster own)
{
    const struct bounds_check *check = bounds_check_of(kernel, own.call);
    if (!check->object)
        return;
    own.check = (struct bounds_check){.object = check->object, .shift = check->shift};
    list_add(&own.check.sites, check->sites.items[0]);
    own.has_sum = affine_of(LLVMGetOperand(own.call, 0),
                            &(struct affine_rules){.wrapping = AFFINE_BY_FLAGS}, &own.sum);
    bool is_needless = is_proven(kernel, check, LLVMGetOperand(own.call, 0));
    for (unsigned back = 1; !is_needless && back <= clusters->count && back <= LOOK_BACK; back++)
        is_needless = absorb(clusters->items[clusters->count - back], &own);
    if (is_needless) {
        kernel_note(kernel, WEFT_OPT_MERGE_CHECKS);
        LLVMInstructionEraseFromParent(own.call);
        return;
    }
    struct cluster *cluster = SCRATCH_NEW(struct cluster, 1);
    *cluster = own;
    list_add(clusters, cluster);
}

static bool runs_in_first_iteration(const struct cfg_block *block, const struct cfg_loop *loop)
{
    LIST_EACH (const struct cfg_block *, exit, loop->exits)
        if (!cfg_dominates(block, exit))
            return false;
    return cfg_dominates(block, loop->latch);
}

// The block at whose end the cluster can be checked, or NULL when it stays where it is.
static const struct cfg_block *find_preheader(const struct cfg *cfg, const struct cluster *cluster)
{
    LLVMValueRef index = LLVMGetOperand(cluster->call, 0);
    const struct cfg_block *definition =
        LLVMIsAInstruction(index) ? cfg_block_of(cfg, index) : NULL;
    const struct cfg_block *block = cluster->block;
    while (block->loop && !(definition && cfg_loop_has(block->loop, definition)) &&
           runs_in_first_iteration(block, block->loop))
        block = block->loop->header->dominator;
    return block == cluster->block ? NULL : block;
}

static void place(const struct kernel *kernel, const struct cfg *cfg, struct cluster *cluster)
{
    LLVMValueRef index = LLVMGetOperand(cluster->call, 0);
    const struct cfg_block *preheader = find_preheader(cfg, cluster);

    build_before(preheader ? LLVMGetBasicBlockTerminator(preheader->block) : cluster->call);
    bounds_build_check(kernel, &cluster->check, &(struct bounds_values){.index = index});
    LLVMInstructionEraseFromParent(cluster->call);
}

void pass_merge_checks(struct kernel *kernel)
{
    if (!kernel->bounds)
        return;
    run_llvm_canonicalise(kernel, kernel->function);
    const struct cfg *cfg = cfg_build(kernel->function);
    struct list clusters = {0};
    unsigned stretch = 0;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        for (LLVMValueRef next, call = LLVMGetFirstInstruction(block->block); call; call = next) {
            next = LLVMGetNextInstruction(call);
            if (bounds_is_check(call))
                gather(kernel, &clusters,
                       (struct cluster){.call = call, .block = block, .stretch = stretch});
            else
                stretch += !next || (LLVMIsACallInst(call) && ir_has_effects(call));
        }
    LIST_EACH (struct cluster *, cluster, clusters)
        place(kernel, cfg, cluster);
    run_llvm_tidy(kernel, kernel->function);
}
