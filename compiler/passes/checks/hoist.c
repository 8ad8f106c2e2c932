// An index that moves evenly through a counted loop is checked before the loop, at both its ends.
// The loop is then free of calls, so that LLVM and the vectoriser can move its accesses.
#include "compiler/passes/checks/hoist.h"

#include "compiler/analysis/affine.h"
#include "compiler/analysis/induction.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/check_calls.h"

// More repeats than this take any moving index out of a buffer of under 4 GiB.
#define MAX_REPEATS ((int64_t)1 << 32)

struct walk {
    struct induction_scope scope;
    bool may_wrap_at_zero; // an unsigned 32-bit number is widened on the way
};

static bool is_invariant(const struct walk *walk, LLVMValueRef value)
{
    return cfg_is_invariant(walk->scope.cfg, walk->scope.loop, value);
}

static LLVMValueRef increment_of(const struct walk *walk, LLVMValueRef phi)
{
    return induction_increment(walk->scope.cfg, walk->scope.loop, phi);
}

static bool is_extension(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMSExt || ir_opcode(value) == LLVMZExt;
}

static bool take_apart(const struct walk *walk, LLVMValueRef value, struct affine *form)
{
    struct affine_rules rules = induction_rules(&walk->scope, AFFINE_EXACT);
    return (LLVMTypeOf(value) == ir.i32 || LLVMTypeOf(value) == ir.i64) &&
           affine_of(value, &rules, form);
}

static bool moves_evenly(struct walk *walk, LLVMValueRef value)
{
    struct affine form;
    if (!take_apart(walk, value, &form))
        return false;
    for (unsigned i = 0; i < form.count; i++) {
        LLVMValueRef term = form.terms[i].value;
        if (is_invariant(walk, term))
            continue;
        walk->may_wrap_at_zero |= ir_opcode(term) == LLVMZExt && !LLVMGetNNeg(term);
        if (is_extension(term) ? !moves_evenly(walk, LLVMGetOperand(term, 0))
                               : !increment_of(walk, term))
            return false;
    }
    return true;
}

// What each iteration adds to a value that moves evenly, as long as nothing wraps.
static LLVMValueRef build_step(const struct walk *walk, LLVMValueRef value)
{
    struct affine form;
    take_apart(walk, value, &form);
    LLVMValueRef step = LLVMConstNull(LLVMTypeOf(value));
    for (unsigned i = 0; i < form.count; i++) {
        LLVMValueRef term = form.terms[i].value;
        if (is_invariant(walk, term))
            continue;
        LLVMValueRef own = is_extension(term) ? build_step(walk, LLVMGetOperand(term, 0))
                                              : increment_of(walk, term);
        step = build_advance(step, affine_build_term(&form.terms[i], own, LLVMTypeOf(value)));
    }
    return step;
}

// The value after this many repeats, or in the first iteration when that is NULL.
static LLVMValueRef build_value(const struct walk *walk, LLVMValueRef value, LLVMValueRef repeats)
{
    if (is_invariant(walk, value))
        return value;
    if (LLVMIsAPHINode(value)) {
        LLVMValueRef initial = cfg_initial_value(walk->scope.loop, value);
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
static LLVMValueRef build_repeats(const struct cfg_loop *loop, const struct induction_count *count)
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
                       struct induction_count *count)
{
    if (!induction_count(cfg, loop, count))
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
    struct walk walk = {{cfg, block->loop}, false};
    struct induction_count count;
    if (!block->loop || !kernel_assumes(kernel, WEFT_ASSUME_SMALL) ||
        !cfg_dominates(block, block->loop->latch) || !is_counted(cfg, block->loop, &count) ||
        !moves_evenly(&walk, index))
        return false;
    build_before(LLVMGetBasicBlockTerminator(block->loop->header->dominator->block));
    LLVMValueRef first = build_value(&walk, index, NULL), step = build_step(&walk, index);
    LLVMValueRef repeats = build_repeats(block->loop, &count);
    int64_t known_step = -1;
    ir_constant(step, &known_step);
    build_check(kernel, check, first);
    if (walk.may_wrap_at_zero && known_step < 0)
        build_check(kernel, check, build_value(&walk, index, repeats));
    // In 64 bits, so that an index that wraps all the way round is seen to be outside.
    build_check(kernel, check, build_advance(first, build_binary(LLVMMul, step, repeats)));
    return true;
}
