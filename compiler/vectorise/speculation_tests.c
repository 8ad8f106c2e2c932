// The test that a tile's speculations hold. It evaluates the scalar code at the tile's corners:
// what is monotonic, and right at both ends, is right in between.
#include "compiler/vectorise/speculation_tests.h"

#include "compiler/analysis/ranges.h"
#include "compiler/analysis/speculation.h"
#include "compiler/ir/build.h"

struct checker {
    const struct shapes *shapes;
    const LLVMValueRef *parameters;
    struct map corners; // from a work-item's number in the tile, to a struct evaluation
    LLVMValueRef holds;
};

struct evaluation {
    LLVMValueRef *parameters;
    struct map built;
};

struct corner {
    unsigned at[AXIS_COUNT];
};

// Some work-items of a tile: all along the axes in `spanned`, and one place along the others.
struct slab {
    struct corner start;
    bool spanned[AXIS_COUNT];
};

LLVMValueRef speculation_safe_divisor(LLVMValueRef division, LLVMValueRef divisor)
{
    divisor = LLVMBuildFreeze(ir.builder, divisor, "");
    LLVMValueRef traps = build_compare_constant(LLVMIntEQ, divisor, 0);
    if (ir_opcode(division) == LLVMSDiv || ir_opcode(division) == LLVMSRem)
        traps = build_binary(LLVMOr, traps, build_compare_constant(LLVMIntEQ, divisor, -1));
    return build_select(traps, build_integer(LLVMTypeOf(divisor), 1), divisor);
}

LLVMValueRef speculation_build_early(LLVMValueRef value, const LLVMValueRef *parameters,
                                     struct map *built)
{
    if (LLVMIsAArgument(value))
        return parameters[kernel_parameter_index(value)];
    if (!LLVMIsAInstruction(value) || map_get(built, value))
        return LLVMIsAInstruction(value) ? map_get(built, value) : value;
    LLVMValueRef operands[ir_operand_count(value) + 1];
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        operands[i] = speculation_build_early(LLVMGetOperand(value, i), parameters, built);
    if (ir_is_division(value) && !LLVMIsAConstant(LLVMGetOperand(value, 1)))
        operands[1] = speculation_safe_divisor(value, operands[1]);
    LLVMValueRef copy = build_speculative_copy(value, operands);
    map_put(built, value, copy);
    return copy;
}

static int64_t distance(const struct shape *shape, struct corner from, struct corner to)
{
    int64_t sum = 0;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (to.at[axis] != from.at[axis])
            sum += shape->stride[axis] * ((int64_t)to.at[axis] - from.at[axis]);
    return sum;
}

static LLVMValueRef value_at(struct checker *checker, LLVMValueRef value, struct corner corner)
{
    static const char keys[KERNEL_MAX_SLOTS];
    const unsigned *extent = checker->shapes->tile.extent;
    const char *key = &keys[corner.at[AXIS_LANE] +
                            extent[AXIS_LANE] * (corner.at[AXIS_COLUMN] +
                                                 extent[AXIS_COLUMN] * corner.at[AXIS_ROW])];
    struct evaluation *evaluation = map_get(&checker->corners, key);
    if (!evaluation) {
        LLVMValueRef function = checker->shapes->cfg->function;
        evaluation = SCRATCH_NEW(struct evaluation, 1);
        evaluation->parameters = SCRATCH_NEW(LLVMValueRef, LLVMCountParams(function));
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            evaluation->parameters[i] = build_advance_constant(
                checker->parameters[i],
                distance(shapes_of(checker->shapes, LLVMGetParam(function, i)),
                         (struct corner){{0}}, corner));
        map_put(&checker->corners, key, evaluation);
    }
    return speculation_build_early(value, evaluation->parameters, &evaluation->built);
}

static void require(struct checker *checker, LLVMValueRef condition)
{
    condition = LLVMBuildFreeze(ir.builder, condition, "");
    checker->holds = checker->holds ? build_binary(LLVMAnd, checker->holds, condition) : condition;
}

// The corner of a slab at which a value with these strides is lowest or highest.
static struct corner extreme(const struct checker *checker, const struct slab *slab,
                             const struct shape *shape, bool highest)
{
    struct corner corner = slab->start;
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (slab->spanned[axis] && (highest ? shape->stride[axis] > 0 : shape->stride[axis] < 0))
            corner.at[axis] = checker->shapes->tile.extent[axis] - 1;
    return corner;
}

static void require_no_wrap(struct checker *checker, const struct slab *slab, LLVMValueRef value,
                            bool is_signed)
{
    const struct shape *shape = shapes_of(checker->shapes, value);
    struct corner low = extreme(checker, slab, shape, false);
    struct corner high = extreme(checker, slab, shape, true);
    if (distance(shape, low, high) && !range_cannot_wrap(checker->shapes, value, is_signed))
        require(checker,
                build_compare(is_signed ? LLVMIntSLT : LLVMIntULT, value_at(checker, value, low),
                              value_at(checker, value, high)));
}

static void check_comparison(struct checker *checker, const struct slab *slab,
                             LLVMValueRef comparison)
{
    LLVMValueRef left = LLVMGetOperand(comparison, 0), right = LLVMGetOperand(comparison, 1);
    struct shape difference = {0};
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (slab->spanned[axis])
            difference.stride[axis] = shapes_of(checker->shapes, left)->stride[axis] -
                                      shapes_of(checker->shapes, right)->stride[axis];
    struct corner low = extreme(checker, slab, &difference, false);
    struct corner high = extreme(checker, slab, &difference, true);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
    if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
        LLVMValueRef gap =
            build_binary(LLVMSub, value_at(checker, right, low), value_at(checker, left, low));
        require(checker, build_compare_constant(LLVMIntUGT, gap, distance(&difference, low, high)));
        return;
    }
    require_no_wrap(checker, slab, left, predicate >= LLVMIntSGT);
    require_no_wrap(checker, slab, right, predicate >= LLVMIntSGT);
    LLVMValueRef first = value_at(checker, comparison, (struct corner){{0}});
    require(checker, build_compare(LLVMIntEQ, value_at(checker, comparison, low), first));
    require(checker, build_compare(LLVMIntEQ, value_at(checker, comparison, high), first));
}

// The mask must treat alike all the bits in which the indices differ.
static void check_masking(struct checker *checker, const struct speculation *speculation,
                          struct corner low, struct corner high)
{
    LLVMValueRef instruction = speculation->instruction;
    LLVMValueRef index = LLVMGetOperand(instruction, speculation->operand);
    LLVMValueRef mask = value_at(checker, LLVMGetOperand(instruction, !speculation->operand), low);
    LLVMValueRef differing =
        build_binary(LLVMXor, value_at(checker, index, low), value_at(checker, index, high));
    if (ir_opcode(instruction) == LLVMAnd && speculation->kind == SPECULATE_FOLLOWS)
        mask = LLVMBuildNot(ir.builder, mask, "");
    LLVMValueRef below_mask = build_binary(LLVMAnd, LLVMBuildNot(ir.builder, mask, ""),
                                           build_binary_constant(LLVMSub, mask, 1));
    require(checker, build_compare(LLVMIntULE, differing, below_mask));
}

static void check_segment(struct checker *checker, const struct slab *slab,
                          const struct speculation *speculation)
{
    LLVMValueRef instruction = speculation->instruction;
    LLVMValueRef index = LLVMGetOperand(instruction, speculation->operand);
    LLVMOpcode opcode = ir_opcode(instruction);
    const struct shape *shape = shapes_of(checker->shapes, index);
    struct corner low = extreme(checker, slab, shape, false);
    struct corner high = extreme(checker, slab, shape, true);
    if (opcode == LLVMSelect) {
        LLVMValueRef condition = value_at(checker, LLVMGetOperand(instruction, 0), low);
        require(checker, build_compare_constant(LLVMIntEQ, condition, speculation->operand == 1));
        return;
    }
    if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor) {
        require_no_wrap(checker, slab, index, false);
        check_masking(checker, speculation, low, high);
        return;
    }
    require_no_wrap(checker, slab, index,
                    opcode == LLVMSDiv || opcode == LLVMSRem || opcode == LLVMAShr ||
                        ir_calls_intrinsic(instruction, "llvm.smin") ||
                        ir_calls_intrinsic(instruction, "llvm.smax"));
    LLVMValueRef change = build_binary(LLVMSub, value_at(checker, instruction, high),
                                       value_at(checker, instruction, low));
    int64_t expected = speculation->kind == SPECULATE_FOLLOWS ? distance(shape, low, high) : 0;
    require(checker, build_compare_constant(LLVMIntEQ, change, expected));
}

static void check_moderate(struct checker *checker, LLVMValueRef value, bool is_signed)
{
    const struct slab tile = {.spanned = {true, true, true}};
    int64_t limit = speculation_moderate_limit(value);
    for (unsigned highest = 0; highest < 2; highest++) {
        LLVMValueRef end = value_at(
            checker, value, extreme(checker, &tile, shapes_of(checker->shapes, value), highest));
        end = build_advance_constant(end, is_signed ? limit : 0);
        require(checker,
                build_compare_constant(LLVMIntULE, end, limit - 1 + (is_signed ? limit : 0)));
    }
}

static void check(struct checker *checker, const struct speculation *speculation)
{
    const struct shapes *shapes = checker->shapes;
    LLVMValueRef instruction = speculation->instruction;
    bool is_comparison = speculation->kind == SPECULATE_COMPARISON;
    struct slab slab = {
        .spanned = {true, is_comparison || speculation->spans_columns, is_comparison}};
    unsigned places[AXIS_COUNT] = {1, 1, 1};
    for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++) {
        bool differs = false;
        for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
            int64_t stride = shapes_of(shapes, LLVMGetOperand(instruction, i))->stride[axis];
            slab.spanned[axis] &= stride != SHAPE_IRREGULAR;
            differs |= stride != 0;
        }
        if (differs && !slab.spanned[axis])
            places[axis] = shapes->tile.extent[axis];
    }
    for (unsigned place = 0; place < places[AXIS_COLUMN] * places[AXIS_ROW]; place++) {
        slab.start = (struct corner){{0, place % places[AXIS_COLUMN], place / places[AXIS_COLUMN]}};
        if (is_comparison)
            check_comparison(checker, &slab, instruction);
        else
            check_segment(checker, &slab, speculation);
    }
}

LLVMValueRef speculation_build_check(const struct shapes *shapes, const LLVMValueRef *parameters)
{
    struct checker checker = {.shapes = shapes, .parameters = parameters};
    LIST_EACH (const struct speculation *, speculation, shapes->speculations)
        if (speculation->kind >= SPECULATE_MODERATE_SIGNED)
            check_moderate(&checker, speculation->instruction,
                           speculation->kind == SPECULATE_MODERATE_SIGNED);
        else
            check(&checker, speculation);
    return checker.holds;
}
