#include "compiler/analysis/speculation.h"

#include "compiler/analysis/induction.h"
#include "compiler/analysis/ranges.h"

#include <string.h>

// A larger factor is a hash, not a row length.
enum { MAX_STRIDE = 1 << 20 };
// A pattern that repeats sooner than this breaks too many tiles.
enum { LONG_PERIOD = 256 };

// The last is how LLVM spells max(x - 1, 0).
static const char *const clamps[] = {"llvm.smin", "llvm.smax",     "llvm.umin",
                                     "llvm.umax", "llvm.usub.sat", NULL};

void speculation_find_indices(struct shapes *shapes)
{
    struct list work = {0};
    LIST_EACH (struct cfg_block *, block, shapes->cfg->blocks)
        EACH_INSTRUCTION (instruction, block->block)
            if (ir_address(instruction))
                list_add(&work, ir_address(instruction));
    LIST_EACH (const struct cfg_loop *, loop, shapes->cfg->loops) {
        struct induction_count count;
        if (induction_count(shapes->cfg, loop, &count) &&
            ir_calls_any_intrinsic(count.bound, clamps))
            list_add(&work, count.bound);
    }
    LIST_EACH (LLVMValueRef, value, work) {
        int64_t factor;
        if (!(ir_is_arithmetic(value) || LLVMIsAPHINode(value)) ||
            !map_mark(&shapes->indices, value))
            continue;
        if (ir_opcode(value) == LLVMMul && ir_constant(LLVMGetOperand(value, 1), &factor) &&
            (factor > MAX_STRIDE || factor < -MAX_STRIDE))
            continue;
        for (unsigned i = 0; i < ir_operand_count(value); i++) {
            LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(value, i));
            if (ir_is_pointer(type) || (ir_is_integer(type) && type != ir.i1))
                list_add(&work, LLVMGetOperand(value, i));
        }
    }
}

static void speculate(struct shapes *shapes, struct speculation speculation)
{
    struct speculation *kept = SCRATCH_NEW(struct speculation, 1);
    *kept = speculation;
    list_add(&shapes->speculations, kept);
}

bool speculation_is_signed_clamp(const struct shapes *shapes, LLVMValueRef value)
{
    if (!ir_calls_intrinsic(value, "llvm.smin") && !ir_calls_intrinsic(value, "llvm.smax"))
        return false;
    LIST_EACH (const struct speculation *, speculation, shapes->speculations)
        if (speculation->instruction == value && speculation->kind <= SPECULATE_CONSTANT)
            return true;
    return false;
}

static bool is_checkable(const struct shapes *shapes, LLVMValueRef value)
{
    const struct shape *shape = shapes_of(shapes, value);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (shape->stride[axis] != SHAPE_IRREGULAR &&
            (shape->stride[axis] > MAX_STRIDE || shape->stride[axis] < -MAX_STRIDE))
            return false;
    LLVMTypeRef type = LLVMTypeOf(value);
    return shapes->scope == SHAPE_FULL_TILE && kernel_may(shapes->kernel, WEFT_OPT_SPECULATION) &&
           !shape_is_varying(shape) && shape_is_exact(shape) && (type == ir.i32 || type == ir.i64);
}

static void refine_comparison(struct shapes *shapes, LLVMValueRef comparison, struct shape *shape)
{
    if (!shape->is_early || shape_is_uniform(shape))
        return;
    // Sides with equal strides compare alike unless one wraps.
    bool is_far =
        !memcmp(shapes_of(shapes, LLVMGetOperand(comparison, 0))->stride,
                shapes_of(shapes, LLVMGetOperand(comparison, 1))->stride, sizeof shape->stride);
    for (unsigned i = 0; i < 2; i++) {
        const struct shape *side = shapes_of(shapes, LLVMGetOperand(comparison, i));
        if (!is_checkable(shapes, LLVMGetOperand(comparison, i)))
            return;
        is_far |= side->is_far && !shape_is_uniform(side);
    }
    if (!is_far)
        return;
    speculate(shapes,
              (struct speculation){.instruction = comparison, .kind = SPECULATE_COMPARISON});
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        shape->stride[axis] = 0;
}

int64_t speculation_moderate_limit(LLVMValueRef value)
{
    return (int64_t)1 << (ir_bits(LLVMTypeOf(value)) - 2);
}

static bool is_surely_moderate(const struct shapes *shapes, LLVMValueRef value, bool is_signed)
{
    struct range range = range_of(shapes, value);
    int64_t limit = speculation_moderate_limit(value);
    return range.low >= (is_signed ? -limit : 0) && range.high < limit;
}

static bool can_guess_moderate(const struct shapes *shapes, LLVMValueRef value)
{
    const struct shape *shape = shapes_of(shapes, value);
    return LLVMIsAInstruction(value) && shape->is_early && is_checkable(shapes, value) &&
           shape->stride[AXIS_COLUMN] != SHAPE_IRREGULAR &&
           shape->stride[AXIS_ROW] != SHAPE_IRREGULAR;
}

bool speculation_count_is_moderate(struct shapes *shapes, const struct cfg_block *block,
                                   LLVMValueRef comparison)
{
    struct induction_count count;
    const struct cfg_loop *loop = block->loop;
    if (!loop || !induction_count(shapes->cfg, loop, &count) || count.step > MAX_STRIDE ||
        LLVMGetCondition(LLVMGetBasicBlockTerminator(loop->latch->block)) != comparison)
        return false;
    struct speculation wanted = {.kind = count.is_signed ? SPECULATE_MODERATE_SIGNED
                                                         : SPECULATE_MODERATE_UNSIGNED};
    LLVMValueRef ends[] = {cfg_initial_value(loop, count.counter), count.bound};
    bool is_settled[2];
    for (unsigned i = 0; i < 2; i++) {
        if (!is_checkable(shapes, ends[i]))
            return false;
        is_settled[i] = is_surely_moderate(shapes, ends[i], count.is_signed);
        LIST_EACH (const struct speculation *, made, shapes->speculations)
            is_settled[i] |= made->instruction == ends[i] && made->kind == wanted.kind;
        if (!is_settled[i] && !can_guess_moderate(shapes, ends[i]))
            return false;
    }
    for (unsigned i = 0; i < 2; i++) {
        wanted.instruction = ends[i];
        if (!is_settled[i])
            speculate(shapes, wanted);
    }
    return true;
}

// What an operation does to a run of consecutive indices.
struct segment {
    bool exists;
    bool follows;     // the result moves with the index, or else it stays the same
    uint64_t period;  // the length of a segment, or 0 when that is not known
    bool is_harmless; // a failed speculation is rare even when the index is not far
};

static bool feeds_only_comparisons(LLVMValueRef value)
{
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
        if (ir_opcode(LLVMGetUser(use)) != LLVMICmp)
            return false;
    return true;
}

static struct segment masking_segment(LLVMValueRef instruction, LLVMValueRef mask)
{
    int64_t bits;
    if (ir_constant(mask, &bits)) {
        uint64_t same = bits & 1 ? ~(uint64_t)bits : (uint64_t)bits;
        return (struct segment){true, bits & 1, same & -same, true};
    }
    // n - 1 and ~(-1 << k) keep the low bits. A single bit, -n and -1 << k drop them.
    LLVMOpcode opcode = ir_opcode(mask);
    bool drops = opcode == LLVMShl || opcode == LLVMSub || feeds_only_comparisons(instruction);
    return (struct segment){true, !drops, 0, false};
}

static struct segment find_segment(LLVMValueRef instruction, LLVMValueRef other)
{
    int64_t constant = 0;
    bool is_constant = ir_constant(other, &constant);
    switch (ir_opcode(instruction)) {
    case LLVMUDiv:
    case LLVMSDiv:
        return (struct segment){constant >= 0, false, (uint64_t)constant, is_constant};
    case LLVMURem:
    case LLVMSRem:
        return (struct segment){constant >= 0, true, (uint64_t)constant, is_constant};
    case LLVMLShr:
    case LLVMAShr:
        return (struct segment){true, false, (uint64_t)is_constant << (constant & 63), is_constant};
    case LLVMAnd:
        return masking_segment(instruction, other);
    case LLVMOr:
    case LLVMXor:
        return (struct segment){true, true, (uint64_t)constant & -(uint64_t)constant,
                                ir_opcode(instruction) == LLVMOr};
    default:
        return (struct segment){ir_calls_any_intrinsic(instruction, clamps), true, 0, false};
    }
}

// Whether every part is known to lie within one segment.
static bool is_proven(const struct shapes *shapes, LLVMValueRef instruction, unsigned operand,
                      struct segment segment)
{
    LLVMValueRef index = LLVMGetOperand(instruction, operand);
    unsigned lanes = shapes->tile.extent[AXIS_LANE], needed = (unsigned)__builtin_ctz(lanes);
    const struct shape *shape = shapes_of(shapes, index);
    if (shape->stride[AXIS_LANE] != 1 || !shape_is_exact(shape) ||
        range_alignment_bits(shapes, index) < needed)
        return false;
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode == LLVMOr || opcode == LLVMXor)
        return range_alignment_bits(shapes, LLVMGetOperand(instruction, !operand)) >= needed;
    if (ir_is_division(instruction) && !range_cannot_wrap(shapes, index, false))
        return false;
    return segment.period && segment.period % lanes == 0;
}

// Gives the result the index's strides, or none, along the lanes and perhaps the columns.
static void adopt(struct shape *shape, const struct shape *index, bool follows, bool spans_columns)
{
    shape->stride[AXIS_LANE] = follows ? index->stride[AXIS_LANE] : 0;
    if (spans_columns)
        shape->stride[AXIS_COLUMN] = follows ? index->stride[AXIS_COLUMN] : 0;
    shape->exact_bits = 64;
}

static void refine_piecewise(struct shapes *shapes, LLVMValueRef instruction, struct shape *shape)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    bool commutes = (opcode == LLVMCall && !ir_calls_intrinsic(instruction, "llvm.usub.sat")) ||
                    opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor;
    unsigned operand = commutes && !shape_likely(shapes_of(shapes, LLVMGetOperand(instruction, 0)));
    LLVMValueRef index = LLVMGetOperand(instruction, operand);
    LLVMValueRef other = LLVMGetOperand(instruction, !operand);
    const struct shape *moving = shapes_of(shapes, index), *fixed = shapes_of(shapes, other);
    struct segment segment = find_segment(instruction, other);
    int64_t stride = shape_likely(moving);
    if (!segment.exists || stride == SHAPE_IRREGULAR || shape_likely(fixed))
        return;
    if (!fixed->stride[AXIS_LANE] && is_proven(shapes, instruction, operand, segment)) {
        adopt(shape, moving, segment.follows, false);
        shape->is_far &= !segment.follows || !segment.period || segment.period >= LONG_PERIOD;
        return;
    }
    uint64_t span = (uint64_t)(stride < 0 ? -stride : stride) * shapes->tile.extent[AXIS_LANE];
    if (segment.period && segment.period < span)
        return;
    shape->likely = segment.follows ? stride : 0;
    if (stride <= 0 || stride > 4)
        return;

    bool is_wanted = map_get(&shapes->indices, instruction) ||
                     (moving->is_far && feeds_only_comparisons(instruction));
    bool is_rare = segment.period ? segment.period % span == 0 || segment.period >= 16 * span
                                  : moving->is_far || segment.is_harmless;
    if (!shape->is_early || !is_wanted || !is_rare || fixed->stride[AXIS_LANE] ||
        !is_checkable(shapes, index))
        return;
    bool spans_columns =
        moving->stride[AXIS_COLUMN] == (int64_t)span && !fixed->stride[AXIS_COLUMN] &&
        (!segment.period || segment.period >= span * shapes->tile.extent[AXIS_COLUMN]);
    speculate(shapes, (struct speculation){instruction,
                                           segment.follows ? SPECULATE_FOLLOWS : SPECULATE_CONSTANT,
                                           operand, spans_columns});
    adopt(shape, moving, segment.follows, spans_columns);
    shape->is_far &= !segment.follows || !segment.period || segment.period >= LONG_PERIOD;
}

// `x < 0 ? 0 : x` and its kin: the edge is the rare case.
static void refine_select(struct shapes *shapes, LLVMValueRef select, struct shape *shape)
{
    if (!shape->is_early || !shape->is_far || shape->likely == SHAPE_IRREGULAR ||
        !map_get(&shapes->indices, select) ||
        !shape_is_uniform(shapes_of(shapes, LLVMGetOperand(select, 0))))
        return;
    for (unsigned operand = 1; operand <= 2; operand++) {
        const struct shape *side = shapes_of(shapes, LLVMGetOperand(select, operand));
        if (side->stride[AXIS_LANE] == shape->likely &&
            is_checkable(shapes, LLVMGetOperand(select, operand))) {
            speculate(shapes, (struct speculation){select, SPECULATE_FOLLOWS, operand, true});
            adopt(shape, side, true, true);
            return;
        }
    }
}

void speculation_refine(struct shapes *shapes, LLVMValueRef instruction, struct shape *shape)
{
    if (shapes->scope == SHAPE_GROUP || shapes->scope == SHAPE_CALLEE)
        return;
    if (ir_opcode(instruction) == LLVMICmp)
        refine_comparison(shapes, instruction, shape);
    else if (!shape_is_varying(shape) || ir_bits(LLVMTypeOf(instruction)) < 8 ||
             ir_bits(LLVMTypeOf(instruction)) > 64)
        return;
    else if (ir_opcode(instruction) == LLVMSelect)
        refine_select(shapes, instruction, shape);
    else if (ir_operand_count(instruction) == 2 &&
             LLVMTypeOf(LLVMGetOperand(instruction, 0)) == LLVMTypeOf(instruction))
        refine_piecewise(shapes, instruction, shape);
}
