// An index that moves evenly through a counted loop is checked before the loop, at both its ends.
// The loop is then free of calls, so that LLVM and the vectoriser can move its accesses.
#include "compiler/passes/checks/hoist.h"

#include "compiler/analysis/affine.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/check_calls.h"

enum { MAX_DEPTH = 10 };

// More repeats than this take any moving index out of a buffer of under 4 GiB.
#define MAX_REPEATS ((int64_t)1 << 32)

struct walk {
    const struct cfg *cfg;
    const struct cfg_loop *loop;
    bool may_wrap_at_zero; // an unsigned 32-bit number is widened on the way
};

static bool is_invariant(const struct walk *walk, LLVMValueRef value)
{
    return !LLVMIsAInstruction(value) || !cfg_loop_has(walk->loop, cfg_block_of(walk->cfg, value));
}

// What each iteration adds to a phi of the loop's header, or NULL when that is not fixed.
static LLVMValueRef increment_of(const struct walk *walk, LLVMValueRef phi)
{
    if (LLVMGetInstructionParent(phi) != walk->loop->header->block)
        return NULL;
    LLVMValueRef next = ir_incoming(phi, walk->loop->latch->block);
    if (ir_opcode(next) != LLVMAdd)
        return NULL;
    unsigned side = LLVMGetOperand(next, 1) == phi;
    LLVMValueRef increment = LLVMGetOperand(next, !side);
    return LLVMGetOperand(next, side) == phi && is_invariant(walk, increment) ? increment : NULL;
}

static bool moves_evenly(struct walk *walk, LLVMValueRef value, unsigned depth)
{
    if (is_invariant(walk, value))
        return true;
    if (depth == MAX_DEPTH || (LLVMTypeOf(value) != ir.i32 && LLVMTypeOf(value) != ir.i64))
        return false;
    switch (ir_opcode(value)) {
    case LLVMPHI:
        return increment_of(walk, value);
    case LLVMZExt:
        walk->may_wrap_at_zero |= !LLVMGetNNeg(value);
        __attribute__((fallthrough));
    case LLVMSExt:
    case LLVMTrunc:
        return moves_evenly(walk, LLVMGetOperand(value, 0), depth + 1);
    case LLVMMul:
    case LLVMShl:
        if (!is_invariant(walk, LLVMGetOperand(value, 1)) &&
            (ir_opcode(value) == LLVMShl || !is_invariant(walk, LLVMGetOperand(value, 0))))
            return false;
        __attribute__((fallthrough));
    case LLVMAdd:
    case LLVMSub:
        return moves_evenly(walk, LLVMGetOperand(value, 0), depth + 1) &&
               moves_evenly(walk, LLVMGetOperand(value, 1), depth + 1);
    default:
        return false;
    }
}

// What each iteration adds to a value that moves evenly, as long as nothing wraps.
static LLVMValueRef build_step(const struct walk *walk, LLVMValueRef value)
{
    if (is_invariant(walk, value))
        return LLVMConstNull(LLVMTypeOf(value));
    LLVMOpcode opcode = ir_opcode(value);
    if (opcode == LLVMPHI)
        return increment_of(walk, value);
    LLVMValueRef left = LLVMGetOperand(value, 0);
    if (LLVMIsACastInst(value))
        return build_resize(build_step(walk, left), LLVMTypeOf(value), true);
    LLVMValueRef right = LLVMGetOperand(value, 1);
    bool scales = opcode == LLVMMul || opcode == LLVMShl;
    left = scales && is_invariant(walk, left) && !is_invariant(walk, right)
               ? left
               : build_step(walk, left);
    right = scales && is_invariant(walk, right) ? right : build_step(walk, right);
    return build_binary(opcode, left, right);
}

// The value after this many repeats, or in the first iteration when that is NULL.
static LLVMValueRef build_value(const struct walk *walk, LLVMValueRef value, LLVMValueRef repeats)
{
    if (is_invariant(walk, value))
        return value;
    if (LLVMIsAPHINode(value)) {
        LLVMValueRef initial = cfg_initial_value(walk->loop, value);
        if (!repeats)
            return initial;
        repeats = build_resize(repeats, LLVMTypeOf(value), false);
        return build_advance(initial, build_binary(LLVMMul, repeats, increment_of(walk, value)));
    }
    LLVMValueRef operands[2];
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        operands[i] = build_value(walk, LLVMGetOperand(value, i), repeats);
    return build_speculative_copy(value, operands);
}

static LLVMValueRef build_excess(LLVMValueRef larger, LLVMValueRef smaller, bool is_signed)
{
    LLVMValueRef highest = build_operation(is_signed ? "llvm.smax" : "llvm.umax", larger, smaller);
    LLVMValueRef excess = build_resize(build_binary(LLVMSub, highest, smaller), ir.i64, false);
    return build_operation("llvm.umin", excess, build_i64((int64_t)1 << 62));
}

// One less than the number of iterations.
static LLVMValueRef build_repeats(const struct cfg_loop *loop, const struct linear_count *count)
{
    LLVMValueRef initial = cfg_initial_value(loop, count->counter);
    LLVMValueRef distance =
        build_binary(LLVMSub, build_excess(count->bound, initial, count->is_signed),
                     build_excess(initial, count->bound, count->is_signed));
    distance = build_operation("llvm.smax", build_advance_constant(distance, -count->bias - 1),
                               build_i64(0));
    return build_operation("llvm.umin", build_binary_constant(LLVMUDiv, distance, count->step),
                           build_i64(MAX_REPEATS));
}

// A loop that ends on `!=` may have to wrap first.
static bool is_counted(const struct cfg *cfg, const struct cfg_loop *loop,
                       struct linear_count *count)
{
    if (!linear_count(cfg, loop, count))
        return false;
    LLVMValueRef test = LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->block));
    return LLVMGetICmpPredicate(test) != LLVMIntEQ && LLVMGetICmpPredicate(test) != LLVMIntNE;
}

static void build_check(const struct kernel *kernel, struct bounds_check *check, LLVMValueRef index)
{
    bounds_build_check(kernel, check, &(struct bounds_values){.index = index});
}

bool bounds_check_before_loop(const struct kernel *kernel, const struct cfg *cfg,
                              const struct cfg_block *block, struct bounds_check *check,
                              LLVMValueRef index)
{
    struct walk walk = {cfg, block->loop, false};
    struct linear_count count;
    if (!walk.loop || !kernel_assumes(kernel, WEFT_ASSUME_SMALL) ||
        !cfg_dominates(block, walk.loop->latch) || !is_counted(cfg, walk.loop, &count) ||
        !moves_evenly(&walk, index, 0))
        return false;
    build_before(LLVMGetBasicBlockTerminator(walk.loop->header->dominator->block));
    LLVMValueRef first = build_value(&walk, index, NULL), step = build_step(&walk, index);
    LLVMValueRef repeats = build_repeats(walk.loop, &count);
    int64_t known_step = -1;
    ir_constant(step, &known_step);
    build_check(kernel, check, first);
    if (walk.may_wrap_at_zero && known_step < 0)
        build_check(kernel, check, build_value(&walk, index, repeats));
    // In 64 bits, so that an index that wraps all the way round is seen to be outside.
    build_check(kernel, check, build_advance(first, build_binary(LLVMMul, step, repeats)));
    return true;
}
