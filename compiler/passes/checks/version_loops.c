// A check in a loop costs a branch in every iteration, and keeps LLVM and the vectoriser from
// moving its accesses.
//
// Needs a simplified kernel. Leaves each small, counted, innermost loop whose checked indices move
// evenly with a copy that lacks those checks. The copy runs where a test of both ends shows that no
// index leaves its object, so a stray access is still met in its own iteration.
//
//     for (j = start; j < end; j++) { check(j); sum += a[j]; }
//     // gets, for where start and end - 1 are inside,
//     for (j = start; j < end; j++) sum += a[j];
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/checks/loop_ends.h"
#include "compiler/passes/checks/passes.h"

#define RARE_ODDS 0.001

enum { MAX_INSTRUCTIONS = 400, MAX_DEPTH = 16 };

static bool is_invariant(const struct induction_scope *scope, LLVMValueRef value)
{
    return cfg_is_invariant(scope->cfg, scope->loop, value);
}

// Lists comparisons that give the condition its `usual` value throughout, if they have it at both
// ends.
static bool find_comparisons(const struct induction_scope *scope, LLVMValueRef condition,
                             bool usual, struct list *comparisons, unsigned depth)
{
    LLVMValueRef terms[2];
    if (!is_invariant(scope, condition) && ir_logical_terms(condition, usual, terms))
        return depth && find_comparisons(scope, terms[0], usual, comparisons, depth - 1) &&
               find_comparisons(scope, terms[1], usual, comparisons, depth - 1);
    list_add(comparisons, condition);
    if (is_invariant(scope, condition))
        return true;
    if (ir_opcode(condition) != LLVMICmp || LLVMGetICmpPredicate(condition) == LLVMIntEQ ||
        LLVMGetICmpPredicate(condition) == LLVMIntNE)
        return false;
    return loop_ends_moves_evenly(scope, LLVMGetOperand(condition, 0)) &&
           loop_ends_moves_evenly(scope, LLVMGetOperand(condition, 1));
}

// The condition of a vote, or of a branch that is hardly ever taken, as round a stray access.
static LLVMValueRef condition_of(LLVMValueRef instruction, bool *usual)
{
    *usual = false;
    if (bounds_is_vote(instruction))
        return LLVMGetOperand(instruction, 0);
    if (ir_opcode(instruction) != LLVMBr || !LLVMIsConditional(instruction))
        return NULL;
    *usual = ir_stated_odds(instruction, 1) < RARE_ODDS;
    return *usual || ir_stated_odds(instruction, 0) < RARE_ODDS ? LLVMGetCondition(instruction)
                                                                : NULL;
}

static bool can_settle(const struct induction_scope *scope, LLVMValueRef test)
{
    bool usual;
    LLVMValueRef condition = condition_of(test, &usual);
    if (condition)
        return test != LLVMGetBasicBlockTerminator(scope->loop->latch->block) &&
               find_comparisons(scope, condition, usual, &(struct list){0}, MAX_DEPTH);
    if (!bounds_is_check(test))
        return false;
    for (unsigned i = 1; i < ir_operand_count(test); i++)
        if (!is_invariant(scope, LLVMGetOperand(test, i)))
            return false;
    return loop_ends_moves_evenly(scope, LLVMGetOperand(test, 0));
}

static void settle_condition(struct loop_ends *ends, LLVMValueRef instruction)
{
    bool usual;
    LLVMValueRef condition = condition_of(instruction, &usual),
                 unusual = LLVMConstInt(ir.i1, !usual, false);
    struct list comparisons = {0};
    find_comparisons(&ends->scope, condition, usual, &comparisons, MAX_DEPTH);
    LIST_EACH (LLVMValueRef, comparison, comparisons) {
        if (is_invariant(&ends->scope, comparison)) {
            loop_ends_require(ends, build_binary(LLVMXor, comparison, unusual));
            continue;
        }
        LLVMValueRef sides[2][2];
        for (unsigned i = 0; i < 2; i++)
            loop_ends_build(ends, LLVMGetOperand(comparison, i),
                            ir_order_of(comparison, 0, true).is_signed, sides[i]);
        for (unsigned end = 0; end < 2; end++)
            loop_ends_require(ends, build_binary(LLVMXor,
                                                 build_compare(LLVMGetICmpPredicate(comparison),
                                                               sides[0][end], sides[1][end]),
                                                 unusual));
    }
}

static void settle_check(const struct kernel *kernel, struct loop_ends *ends, LLVMValueRef call)
{
    LLVMValueRef operands[sizeof(struct bounds_values) / sizeof(LLVMValueRef)], indices[2];
    for (unsigned i = 1; i < ir_operand_count(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    loop_ends_build(ends, LLVMGetOperand(call, 0), false, indices);
    for (unsigned end = 0; end < 2; end++) {
        operands[0] = indices[end];
        struct bounds_values values =
            bounds_build_values(kernel, bounds_check_of(kernel, call), operands,
                                LLVMGetParam(kernel->function, PARAMETER_ARGUMENT_BLOCK));
        loop_ends_require(ends, build_compare(LLVMIntULT, values.index, values.limit));
    }
}

// Returns nothing for a loop that has to stay one: work-items that took different copies would not
// meet at its barriers or sub-group functions.
static struct list find_settled(const struct induction_scope *scope)
{
    struct list instructions = cfg_loop_instructions(scope->cfg, scope->loop), settled = {0};
    if (instructions.count > MAX_INSTRUCTIONS || !loop_ends_is_counted(scope->cfg, scope->loop))
        return settled;
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        LLVMValueRef callee = ir_callee(instruction);
        bool is_primitive = callee && LLVMIsDeclaration(callee) && !LLVMGetIntrinsicID(callee) &&
                            !ir_is_arithmetic(instruction) && !bounds_is_check(instruction) &&
                            !bounds_is_vote(instruction);
        if (is_primitive || cfg_block_of(scope->cfg, instruction)->loop != scope->loop)
            return (struct list){0};
        if (can_settle(scope, instruction))
            list_add(&settled, instruction);
    }
    return settled;
}

static void add_clean_copy(const struct induction_scope *scope, const struct list *settled,
                           LLVMValueRef has_stray)
{
    const struct cfg_loop *loop = scope->loop;
    LLVMBasicBlockRef preheader = loop->header->dominator->block;
    struct list blocks = {0};
    struct map copies = {0};
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        list_add(&blocks, ((const struct cfg_block *)scope->cfg->blocks.items[i])->block);
    map_put(&copies, preheader, preheader);
    edit_copy_blocks(scope->cfg->function, &blocks, &copies, &(struct map){0});
    LLVMBasicBlockRef latch = map_get(&copies, loop->latch->block);
    EACH_PHI (phi, ((const struct cfg_block *)loop->exits.items[0])->block) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, 0);
        value = map_get(&copies, value) ? map_get(&copies, value) : value;
        LLVMAddIncoming(phi, &value, &latch, 1);
    }
    LIST_EACH (LLVMValueRef, test, *settled) {
        bool usual;
        if (condition_of(test, &usual) && !bounds_is_vote(test)) {
            LLVMSetCondition(map_get(&copies, test), LLVMConstInt(ir.i1, usual, false));
            continue;
        }
        if (bounds_is_vote(test))
            LLVMReplaceAllUsesWith(map_get(&copies, test), LLVMConstNull(ir.i1));
        LLVMInstructionEraseFromParent(map_get(&copies, test));
    }
    LLVMValueRef entry = LLVMGetBasicBlockTerminator(preheader);
    build_before(entry);
    build_branch(has_stray, loop->header->block, map_get(&copies, loop->header->block),
                 BUILD_HARDLY);
    LLVMInstructionEraseFromParent(entry);
}

static bool version(const struct kernel *kernel, const struct induction_scope *scope)
{
    struct list settled = find_settled(scope);
    if (!settled.count)
        return false;
    struct loop_ends ends = loop_ends_start(scope->cfg, scope->loop);
    LIST_EACH (LLVMValueRef, test, settled)
        if (bounds_is_check(test))
            settle_check(kernel, &ends, test);
        else
            settle_condition(&ends, test);

    add_clean_copy(scope, &settled, bounds_build_vote(LLVMBuildNot(ir.builder, ends.hold, "")));
    return true;
}

void pass_version_loops(struct kernel *kernel)
{
    if (!kernel->facts.has_checks)
        return;
    run_llvm_canonicalise(kernel, kernel->function);
    const struct cfg *cfg = cfg_build(kernel->function);
    bool has_changed = false;
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops)
        has_changed |= version(kernel, &(struct induction_scope){cfg, loop});
    if (!has_changed)
        return;
    kernel_note(kernel, WEFT_OPT_VERSION_LOOPS);
    run_llvm(kernel, kernel->function, "simplifycfg");
    run_llvm_tidy(kernel, kernel->function);
}
