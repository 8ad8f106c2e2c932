// In scalar code, a branch on loaded data is hard to predict, and each miss throws away the loads
// that were under way behind it.
//
// Needs planned regions, and looks at those that have loops and run as scalar code. Where such a
// branch guards one small, plain store and only arithmetic that cannot trap, leaves the store
// always made, to the stack when it is not wanted.
//
//     if (seen[node] < 0) seen[node] = level;
//     // becomes
//     *(seen[node] < 0 ? &seen[node] : &sink) = level;
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/passes/groups/item_loops.h"
#include "compiler/passes/groups/passes.h"

enum { MAX_OPERATIONS = 3, SINK_BYTES = 8 };

static bool tests_loaded_data(LLVMValueRef branch)
{
    LLVMValueRef condition = LLVMGetCondition(branch);
    return ir_stated_odds(branch, 0) == 0.5 && LLVMIsACmpInst(condition) &&
           (LLVMIsALoadInst(LLVMGetOperand(condition, 0)) ||
            LLVMIsALoadInst(LLVMGetOperand(condition, 1)));
}

// The store that ends a block which otherwise holds only a few cheap operations, or NULL.
static LLVMValueRef lone_store(LLVMBasicBlockRef block)
{
    LLVMValueRef store = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    if (!store || !LLVMIsAStoreInst(store) || ir_is_atomic(store) || LLVMGetVolatile(store) ||
        ir_size(ir_access_type(store)) > SINK_BYTES || LLVMGetAlignment(store) > SINK_BYTES)
        return NULL;
    unsigned count = 0;
    for (LLVMValueRef other = store; (other = LLVMGetPreviousInstruction(other));)
        if (++count > MAX_OPERATIONS || !ir_is_arithmetic(other) || ir_is_division(other) ||
            LLVMIsACallInst(other) || ir_opcode(other) == LLVMFDiv)
            return NULL;
    return store;
}

// Whether the branch above a block only decides whether it runs.
static bool is_detour(const struct cfg_block *block)
{
    if (block->predecessors.count != 1 || block->successors.count != 1)
        return false;
    const struct cfg_block *above = block->predecessors.items[0],
                           *join = block->successors.items[0];
    if (ir_opcode(LLVMGetBasicBlockTerminator(above->block)) != LLVMBr ||
        !list_has(&above->successors, join))
        return false;
    EACH_PHI (phi, join->block)
        if (ir_incoming(phi, block->block) != ir_incoming(phi, above->block))
            return false;
    return true;
}

static void redirect(LLVMValueRef store, LLVMValueRef branch, LLVMValueRef sink)
{
    bool is_taken = LLVMGetSuccessor(branch, 0) == LLVMGetInstructionParent(store);
    LLVMValueRef address = ir_address(store), condition = LLVMGetCondition(branch);
    build_before(store);
    sink = LLVMBuildPointerCast(ir.builder, sink, LLVMTypeOf(address), "");
    address = build_select(condition, is_taken ? address : sink, is_taken ? sink : address);
    // Or the code generator would make a branch of it again.
    LLVMSetMetadata(address, ir_metadata_kind("unpredictable"),
                    LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, NULL, 0)));
    LLVMSetOperand(store, 1, address);
    LLVMSetCondition(branch, LLVMConstInt(ir.i1, is_taken, false));
}

static bool redirect_stores(LLVMValueRef function)
{
    const struct cfg *cfg = cfg_build(function);
    if (!cfg->loops.count)
        return false;
    LLVMValueRef sink = NULL;
    LIST_EACH (const struct cfg_block *, block, cfg->blocks) {
        LLVMValueRef store = is_detour(block) ? lone_store(block->block) : NULL;
        LLVMValueRef branch = store ? LLVMGetBasicBlockTerminator(block->dominator->block) : NULL;
        if (!branch || !tests_loaded_data(branch))
            continue;
        if (!sink) {
            build_at_entry(function);
            sink = build_variable(ir.i64);
        }
        redirect(store, branch, sink);
    }
    return sink;
}

void pass_make_stores_branchless(struct kernel *kernel)
{
    LIST_EACH (const struct region *, region, kernel->regions)
        if (region_is_scalar(region) && redirect_stores(region->plan->scalar))
            kernel_note(kernel, WEFT_OPT_BRANCHLESS_STORES);
}
