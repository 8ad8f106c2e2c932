#include "compiler/passes/checks/loop_ends.h"

#include "compiler/ir/build.h"

// With steps and repeats below this, their product is far from wrapping in 64 bits.
#define MODERATE ((int64_t)1 << 31)

static bool is_invariant(const struct induction_scope *scope, LLVMValueRef value)
{
    return cfg_is_invariant(scope->cfg, scope->loop, value);
}

static bool is_extension(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMSExt || ir_opcode(value) == LLVMZExt;
}

static bool take_apart(const struct induction_scope *scope, LLVMValueRef value, struct affine *form)
{
    struct affine_rules rules = induction_rules(scope, AFFINE_EXACT);
    return (LLVMTypeOf(value) == ir.i32 || LLVMTypeOf(value) == ir.i64) &&
           affine_of(value, &rules, form);
}

bool loop_ends_moves_evenly(const struct induction_scope *scope, LLVMValueRef value)
{
    struct affine form;
    if (!take_apart(scope, value, &form))
        return false;
    for (unsigned i = 0; i < form.count; i++) {
        LLVMValueRef term = form.terms[i].value;
        if (!is_invariant(scope, term) &&
            (is_extension(term) ? !loop_ends_moves_evenly(scope, LLVMGetOperand(term, 0))
                                : !induction_increment(scope->cfg, scope->loop, term)))
            return false;
    }
    return true;
}

bool loop_ends_is_counted(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct induction_count count;
    return induction_count(cfg, loop, &count) && ir_bits(LLVMTypeOf(count.counter)) <= 64;
}

void loop_ends_require(struct loop_ends *ends, LLVMValueRef condition)
{
    // A value that the loop never gets to use may be poison, which must not spoil the other tests.
    ends->hold = build_binary(LLVMAnd, ends->hold, LLVMBuildFreeze(ir.builder, condition, ""));
}

// Whether low <= value < low + count.
static LLVMValueRef is_within(LLVMValueRef value, int64_t low, int64_t count)
{
    return build_compare_constant(LLVMIntULT, build_advance_constant(value, -low), count);
}

// A value in the first iteration, and what each adds to it.
struct line {
    LLVMValueRef first, step;
};

static struct line build_line(struct loop_ends *ends, LLVMValueRef value);

// The same as true numbers in 64 bits, with the value in the last iteration.
static struct line widen(struct loop_ends *ends, struct line line, bool is_signed,
                         LLVMValueRef *last)
{
    struct line wide = {build_resize(line.first, ir.i64, is_signed),
                        build_resize(line.step, ir.i64, true)};
    *last = build_advance(wide.first, build_binary(LLVMMul, wide.step, ends->repeats));
    if (LLVMTypeOf(line.first) == ir.i32) {
        loop_ends_require(ends, is_within(*last, is_signed ? -MODERATE : 0, 2 * MODERATE));
    } else {
        loop_ends_require(ends, is_within(wide.step, -MODERATE, 2 * MODERATE));
        loop_ends_require(
            ends, is_within(build_binary(LLVMOr, wide.first, *last), 0, MODERATE * MODERATE));
    }
    return wide;
}

static struct line build_term_line(struct loop_ends *ends, LLVMValueRef term)
{
    const struct induction_scope *scope = &ends->scope;
    LLVMValueRef last;
    if (is_invariant(scope, term))
        return (struct line){term, LLVMConstNull(LLVMTypeOf(term))};
    if (is_extension(term))
        return widen(ends, build_line(ends, LLVMGetOperand(term, 0)), ir_opcode(term) == LLVMSExt,
                     &last);
    return (struct line){cfg_initial_value(scope->loop, term),
                         induction_increment(scope->cfg, scope->loop, term)};
}

static struct line build_line(struct loop_ends *ends, LLVMValueRef value)
{
    struct affine form;
    LLVMTypeRef type = LLVMTypeOf(value);
    take_apart(&ends->scope, value, &form);
    struct line sum = {build_integer(type, form.constant), LLVMConstNull(type)};
    for (unsigned i = 0; i < form.count; i++) {
        struct line term = build_term_line(ends, form.terms[i].value);
        sum.first = build_advance(sum.first, affine_build_term(&form.terms[i], term.first, type));
        sum.step = build_advance(sum.step, affine_build_term(&form.terms[i], term.step, type));
    }
    return sum;
}

void loop_ends_build(struct loop_ends *ends, LLVMValueRef value, bool is_signed,
                     LLVMValueRef both[2])
{
    struct line line = build_line(ends, value);
    widen(ends, line, is_signed, &both[1]);
    both[0] = line.first;
    both[1] = build_resize(both[1], LLVMTypeOf(value), false);
}

// The count is a guess that ignores wrapping. It is right if the loop's own test then ends the
// loop, and if that ends sooner, the last value is only further out.
struct loop_ends loop_ends_start(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct induction_count count;
    induction_count(cfg, loop, &count);
    build_before(LLVMGetBasicBlockTerminator(loop->header->dominator->block));
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->latch->block),
                 test = LLVMGetCondition(branch);
    LLVMValueRef initial = cfg_initial_value(loop, count.counter);
    LLVMValueRef distance =
        build_advance_constant(build_binary(LLVMSub, count.bound, initial), -count.bias - 1);
    distance = build_operation("llvm.smax", distance, LLVMConstNull(LLVMTypeOf(distance)));
    LLVMValueRef repeats = build_binary_constant(LLVMUDiv, distance, count.step);

    unsigned side = LLVMGetOperand(test, 0) == count.bound;
    LLVMValueRef sides[2] = {count.bound, count.bound};
    sides[side] = build_advance_constant(
        build_advance(initial, build_binary_constant(LLVMMul, repeats, count.step)),
        LLVMGetOperand(test, side) == count.counter ? 0 : count.step);
    LLVMValueRef ends = build_compare(LLVMGetICmpPredicate(test), sides[0], sides[1]);
    if (LLVMGetSuccessor(branch, 0) == loop->header->block)
        ends = LLVMBuildNot(ir.builder, ends, "");
    repeats = build_resize(repeats, ir.i64, false);
    return (struct loop_ends){
        {cfg, loop}, repeats, build_binary(LLVMAnd, ends, is_within(repeats, 0, MODERATE))};
}
