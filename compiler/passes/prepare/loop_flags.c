// SYCL's runtime rounds a range up, and walks it with a loop that keeps its test in a flag. That
// hides the counter from footprints, so every access would need a check.
//
// Needs an inlined kernel. Leaves a plain counter where a loop's header branches on a flag,
// each input of the flag compares the counter's input with one limit, and the counter is read only
// once the flag has been found true.
//
//     for (more = i < n; more; i = more ? next : first) { ...; next = i + size; more = next < n; }
//     // becomes
//     for (; i < n; i += size) ...
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/prepare/passes.h"

// What the counter gets from an edge, if the flag gets true.
static LLVMValueRef input_if_set(LLVMValueRef counter, LLVMValueRef flag, unsigned edge)
{
    LLVMValueRef input = LLVMGetIncomingValue(counter, edge);
    LLVMValueRef test = ir_incoming(flag, LLVMGetIncomingBlock(counter, edge));
    return LLVMIsASelectInst(input) && LLVMGetOperand(input, 0) == test ? LLVMGetOperand(input, 1)
                                                                        : input;
}

static bool is_tested_by(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef counter,
                         LLVMValueRef flag)
{
    LLVMValueRef first = LLVMGetIncomingValue(flag, 0);
    if (ir_opcode(first) != LLVMICmp || !cfg_is_invariant(cfg, loop, LLVMGetOperand(first, 1)))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(counter); i++) {
        LLVMValueRef test = ir_incoming(flag, LLVMGetIncomingBlock(counter, i));
        if (ir_opcode(test) != LLVMICmp ||
            LLVMGetICmpPredicate(test) != LLVMGetICmpPredicate(first) ||
            LLVMGetOperand(test, 0) != input_if_set(counter, flag, i) ||
            LLVMGetOperand(test, 1) != LLVMGetOperand(first, 1))
            return false;
    }
    return true;
}

static bool is_read_only_under(const struct cfg *cfg, LLVMValueRef counter,
                               const struct cfg_block *body)
{
    struct list users = ir_users(counter);
    LIST_EACH (LLVMValueRef, user, users) {
        const struct cfg_block *block = cfg_block_of(cfg, user);
        if (!block || !cfg_dominates(body, block))
            return false;
    }
    return body->predecessors.count == 1;
}

static void drop_flag(const struct cfg *cfg, const struct cfg_loop *loop)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->header->block);
    LLVMValueRef flag =
        LLVMIsABranchInst(branch) && LLVMIsConditional(branch) ? LLVMGetCondition(branch) : NULL;
    if (!LLVMIsAPHINode(flag) || LLVMGetInstructionParent(flag) != loop->header->block ||
        ir_users(flag).count != 1 || loop->header->successors.count != 2)
        return;
    EACH_PHI (counter, loop->header->block) {
        if (!is_tested_by(cfg, loop, counter, flag) ||
            !is_read_only_under(cfg, counter, cfg_find(cfg, LLVMGetSuccessor(branch, 0))))
            continue;
        for (unsigned i = 0; i < LLVMCountIncoming(counter); i++)
            LLVMSetOperand(counter, i, input_if_set(counter, flag, i));
        LLVMValueRef test = LLVMGetIncomingValue(flag, 0);
        build_before(branch);
        edit_replace(flag,
                     build_compare(LLVMGetICmpPredicate(test), counter, LLVMGetOperand(test, 1)));
        return;
    }
}

static bool branches_on_a_phi(LLVMValueRef function)
{
    EACH_BLOCK (block, function) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsABranchInst(last) && LLVMIsConditional(last) &&
            LLVMIsAPHINode(LLVMGetCondition(last)))
            return true;
    }
    return false;
}

void pass_drop_loop_flags(struct kernel *kernel)
{
    if (!branches_on_a_phi(kernel->function) || !cfg_is_reducible(kernel->function))
        return;
    const struct cfg *cfg = cfg_build(kernel->function);
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops)
        drop_flag(cfg, loop);
}
