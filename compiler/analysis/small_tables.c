#include "compiler/analysis/small_tables.h"

#include "compiler/analysis/access_kinds.h"
#include "compiler/analysis/lane_index.h"
#include "compiler/analysis/ranges.h"
#include "compiler/target/target.h"

#include <math.h>

enum { NEARBY_VECTORS = 2, MAX_PERMUTATIONS = 4, MAX_OPERATIONS = 36 };

static bool is_shared(const struct shapes *shapes, LLVMValueRef value)
{
    return !shapes_of(shapes, value)->stride[AXIS_LANE];
}

static double constant_factor(LLVMValueRef value)
{
    int64_t integer;
    LLVMBool is_rounded;
    if (ir_constant(value, &integer))
        return fabs((double)integer);
    if (LLVMIsAConstantFP(value))
        return fabs(LLVMConstRealGetDouble(value, &is_rounded));
    // A scale that is not known is as likely to enlarge a picture as to shrink it.
    return ir_is_floating(LLVMTypeOf(value)) ? 1 : INFINITY;
}

// An estimate of how far apart the lanes of one vector are. `budget` bounds the work.
static double spread(const struct shapes *shapes, LLVMValueRef value, unsigned *budget);

static double product_spread(const struct shapes *shapes, LLVMValueRef product, unsigned *budget)
{
    unsigned side = is_shared(shapes, LLVMGetOperand(product, 0));
    LLVMValueRef factor = LLVMGetOperand(product, !side);
    if (!is_shared(shapes, factor))
        return INFINITY;
    return spread(shapes, LLVMGetOperand(product, side), budget) * constant_factor(factor);
}

static double widest_operand(const struct shapes *shapes, LLVMValueRef value, unsigned *budget)
{
    double widest = 0;
    for (unsigned i = ir_opcode(value) == LLVMSelect; i < ir_operand_count(value); i++)
        widest = fmax(widest, spread(shapes, LLVMGetOperand(value, i), budget));
    return widest;
}

static double spread(const struct shapes *shapes, LLVMValueRef value, unsigned *budget)
{
    static const char *const multiply_adds[] = {"llvm.fma", "llvm.fmuladd", NULL};
    const struct shape *shape = shapes_of(shapes, value);
    if (!shape_is_varying(shape))
        return fabs((double)shape->stride[AXIS_LANE]) * (shapes->tile.extent[AXIS_LANE] - 1);
    if (!*budget || !ir_is_arithmetic(value))
        return INFINITY;
    --*budget;
    if (ir_calls_any_intrinsic(value, multiply_adds))
        return product_spread(shapes, value, budget) +
               spread(shapes, LLVMGetOperand(value, 2), budget);
    double factor = constant_factor(LLVMGetOperand(value, ir_operand_count(value) - 1));
    switch (ir_opcode(value)) {
    case LLVMGetElementPtr: {
        struct ir_offsets offsets = ir_gep_offsets(value);
        double sum = spread(shapes, LLVMGetOperand(value, 0), budget);
        for (unsigned i = 0; i < offsets.count; i++)
            sum += spread(shapes, offsets.terms[i].index, budget) * (double)offsets.terms[i].scale;
        return sum;
    }
    case LLVMMul:
    case LLVMFMul:
        return product_spread(shapes, value, budget);
    case LLVMShl:
        return widest_operand(shapes, value, budget) * (isinf(factor) ? 1 : exp2(factor));
    case LLVMLShr:
    case LLVMAShr:
        return widest_operand(shapes, value, budget) / (isinf(factor) ? 1 : exp2(factor));
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMFDiv:
        return widest_operand(shapes, value, budget) / (isinf(factor) ? 1 : factor);
    default:
        return widest_operand(shapes, value, budget);
    }
}

static struct small_table indexed_table(const struct shapes *shapes, LLVMValueRef address,
                                        struct access_type type)
{
    struct lane_index outer, inner;
    if (!lane_index_of(shapes, address, &outer) || outer.varying.scale % type.element_size)
        return (struct small_table){0};
    struct small_table table = {
        .start = outer.shared, .entry = outer.varying.value, .entry_size = outer.varying.scale};
    LLVMOpcode opcode = ir_opcode(table.entry);
    if ((opcode == LLVMSExt || opcode == LLVMZExt) &&
        LLVMTypeOf(LLVMGetOperand(table.entry, 0)) == ir.i32 &&
        lane_index_of(shapes, LLVMGetOperand(table.entry, 0), &inner) && inner.varying.scale == 1 &&
        (inner.shared.count || inner.shared.constant)) {
        table.row = inner.shared;
        table.entry = inner.varying.value;
    }
    struct range range = range_of(shapes, table.entry);
    if (range.low < INT32_MIN / 2 || range.high > INT32_MAX / 2)
        return (struct small_table){0};
    table.first_entry = range.low;
    int64_t bytes =
        (range.high - range.low) * table.entry_size + (int64_t)type.components * type.element_size;
    for (table.vectors = 1; table.vectors * type.components <= MAX_PERMUTATIONS; table.vectors *= 2)
        if (bytes <= table.vectors * target_get()->vector_bits / 8)
            return table;
    return (struct small_table){0};
}

// Reading past what the lanes use must not tell LLVM that the code never runs.
static bool may_read_around(LLVMValueRef root)
{
    return LLVMIsAArgument(root) || LLVMIsALoadInst(root) ||
           (LLVMIsAGlobalVariable(root) && LLVMIsGlobalConstant(root));
}

struct small_table small_table_of(const struct shapes *shapes, const struct access_group *group)
{
    LLVMValueRef address = ir_address(group->leader);
    const struct shape *shape = shapes_of(shapes, address);
    struct access_type type = access_packed(access_group_type(group));
    unsigned vector_bytes = target_get()->vector_bits / 8, budget = MAX_OPERATIONS;
    if (!target_get()->permutation || !kernel_may(shapes->kernel, WEFT_OPT_SMALL_TABLES) ||
        !type.is_load || type.element_size > 4 ||
        shapes->tile.extent[AXIS_LANE] * 4 != vector_bytes || shapes->kernel->keeps_vectors ||
        !shape_is_varying(shape) || group->iterations || LLVMGetVolatile(group->leader) ||
        !may_read_around(ir_pointer_root(address)))
        return (struct small_table){0};
    struct small_table table = indexed_table(shapes, address, type);
    // Lanes that are only likely to be close need the gather too, which is more code than a first
    // launch should wait for.
    bool is_at_edge = shapes->scope != SHAPE_FULL_TILE && shape_likely(shape) != SHAPE_IRREGULAR;
    if (!table.vectors && kernel_is_hot(shapes->kernel) && !is_at_edge &&
        NEARBY_VECTORS * type.components <= MAX_PERMUTATIONS &&
        spread(shapes, address, &budget) <= NEARBY_VECTORS * vector_bytes)
        table.vectors = NEARBY_VECTORS;
    return table;
}
