#include "compiler/analysis/ranges.h"

#include <sys/param.h>

enum { MAX_DEPTH = 8 };

static struct range whole_range(LLVMValueRef value)
{
    int64_t high = (int64_t)(UINT64_MAX >> (65 - ir_bits(LLVMTypeOf(value))));
    return (struct range){-high - 1, high};
}

static bool is_whole(struct range range, LLVMValueRef value)
{
    return range.low == whole_range(value).low || range.high == whole_range(value).high;
}

static struct range checked(LLVMValueRef value, __int128 low, __int128 high)
{
    struct range whole = whole_range(value);
    return low < whole.low || high > whole.high ? whole
                                                : (struct range){(int64_t)low, (int64_t)high};
}

static struct range parameter_range(const struct shapes *shapes, LLVMValueRef parameter)
{
    unsigned index = kernel_parameter_index(parameter);
    uint64_t limit =
        shapes->scope == SHAPE_CALLEE ? 0 : kernel_parameter_limit(shapes->kernel, index);
    if (!limit)
        return whole_range(parameter);
    return checked(parameter, 0, limit - 1);
}

static struct range binary_range(LLVMValueRef value, struct range left, struct range right)
{
    bool is_natural = left.low >= 0 && right.low >= 0;
    bool is_shift = right.low == right.high && right.low >= 0 && right.low < 63;
    switch (ir_opcode(value)) {
    case LLVMOr:
    case LLVMXor:
        return is_natural ? checked(value, 0, (__int128)left.high + right.high)
                          : whole_range(value);
    case LLVMAdd:
        return checked(value, (__int128)left.low + right.low, (__int128)left.high + right.high);
    case LLVMSub:
        return checked(value, (__int128)left.low - right.high, (__int128)left.high - right.low);
    case LLVMShl:
        if (!is_shift)
            break;
        right.low = right.high = (int64_t)1 << right.low;
        __attribute__((fallthrough));
    case LLVMMul:
        if (right.low < 0)
            break;
        return checked(value, (__int128)left.low * (left.low < 0 ? right.high : right.low),
                       (__int128)left.high * (left.high < 0 ? right.low : right.high));
    case LLVMAnd:
    case LLVMURem:
        return right.low >= 0 ? (struct range){0, right.high} : whole_range(value);
    case LLVMSRem:
        if (right.low > 0)
            return (struct range){left.low < 0 ? 1 - right.high : 0, right.high - 1};
        break;
    case LLVMLShr:
    case LLVMAShr:
        if (left.low >= 0 && is_shift)
            return (struct range){left.low >> right.low, left.high >> right.low};
        break;
    default:
        if (is_natural) // unsigned division
            return (struct range){0, left.high / (right.low ? right.low : 1)};
    }
    return whole_range(value);
}

static struct range clamped_range(LLVMValueRef value, struct range left, struct range right)
{
    if (ir_calls_intrinsic(value, "llvm.smax"))
        return (struct range){MAX(left.low, right.low), MAX(left.high, right.high)};
    if (ir_calls_intrinsic(value, "llvm.usub.sat"))
        return left.low >= 0 ? (struct range){0, left.high} : whole_range(value);
    if (ir_calls_intrinsic(value, "llvm.smin"))
        return (struct range){MIN(left.low, right.low), MIN(left.high, right.high)};
    return right.low >= 0 ? (struct range){0, right.high} : whole_range(value);
}

static struct range find_range(const struct shapes *shapes, LLVMValueRef value, unsigned depth)
{
    static const char *const clamps[] = {"llvm.smax", "llvm.smin", "llvm.umin", "llvm.usub.sat",
                                         NULL};
    int64_t constant;
    if (ir_constant(value, &constant))
        return (struct range){constant, constant};
    if (LLVMIsAArgument(value))
        return parameter_range(shapes, value);
    LLVMOpcode opcode = depth < MAX_DEPTH ? ir_opcode(value) : 0;
    LLVMValueRef first = opcode && ir_operand_count(value) ? LLVMGetOperand(value, 0) : NULL;
    if (!first || !ir_is_integer(LLVMTypeOf(first)) || ir_bits(LLVMTypeOf(first)) > 64 ||
        ir_bits(LLVMTypeOf(first)) < 8)
        return whole_range(value);
    switch (opcode) {
    case LLVMZExt:
    case LLVMSExt:
    case LLVMTrunc: {
        struct range range = find_range(shapes, first, depth + 1);
        if (opcode == LLVMZExt && range.low < 0)
            return checked(value, 0, 2 * (__int128)whole_range(first).high + 1);
        return checked(value, range.low, range.high);
    }
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMLShr:
    case LLVMAShr:
    case LLVMUDiv:
    case LLVMURem:
    case LLVMSRem:
        return binary_range(value, find_range(shapes, first, depth + 1),
                            find_range(shapes, LLVMGetOperand(value, 1), depth + 1));
    case LLVMCall:
        if (!ir_calls_any_intrinsic(value, clamps))
            return whole_range(value);
        return clamped_range(value, find_range(shapes, first, depth + 1),
                             find_range(shapes, LLVMGetOperand(value, 1), depth + 1));
    default:
        return whole_range(value);
    }
}

struct range range_of(const struct shapes *shapes, LLVMValueRef value)
{
    return find_range(shapes, value, 0);
}

bool range_cannot_wrap(const struct shapes *shapes, LLVMValueRef value, bool is_signed)
{
    struct range range = range_of(shapes, value);
    if (is_whole(range, value) || (!is_signed && range.low < 0))
        return false;
    // A step that wraps would have to jump the whole gap outside the range.
    __int128 gap = 2 * (__int128)whole_range(value).high - ((__int128)range.high - range.low);
    const struct shape *shape = shapes_of(shapes, value);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        if (shape->stride[axis] != SHAPE_IRREGULAR &&
            (shape->stride[axis] > gap || -shape->stride[axis] > gap))
            return false;
    return true;
}

static unsigned parameter_alignment(const struct shapes *shapes, unsigned index)
{
    const struct kernel *kernel = shapes->kernel;
    unsigned dimension = index % 3, local_size = kernel->variant->local_size[dimension];
    if (shapes->scope != SHAPE_TILE && shapes->scope != SHAPE_FULL_TILE)
        return 0;
    if (index == PARAMETER_POSITION + shapes->tile.lane_dimension &&
        !kernel->facts.merged[dimension])
        return (unsigned)__builtin_ctz(shapes->tile.extent[AXIS_LANE]);
    if (index - dimension == PARAMETER_GROUP_ORIGIN && local_size && kernel->coarsening == 1 &&
        kernel_assumes(kernel, WEFT_ASSUME_ZERO_OFFSET))
        return (unsigned)__builtin_ctz(local_size);
    return 0;
}

static unsigned find_alignment(const struct shapes *shapes, LLVMValueRef value, unsigned depth)
{
    int64_t constant;
    if (ir_constant(value, &constant))
        return constant ? (unsigned)__builtin_ctzll((uint64_t)constant) : 64;
    if (LLVMIsAArgument(value))
        return parameter_alignment(shapes, kernel_parameter_index(value));
    LLVMOpcode opcode = depth < MAX_DEPTH ? ir_opcode(value) : 0;
    if (opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc)
        return find_alignment(shapes, LLVMGetOperand(value, 0), depth + 1);
    if (!opcode || !LLVMIsABinaryOperator(value))
        return 0;
    unsigned left = find_alignment(shapes, LLVMGetOperand(value, 0), depth + 1);
    unsigned right = find_alignment(shapes, LLVMGetOperand(value, 1), depth + 1);
    switch (opcode) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMOr:
    case LLVMXor:
        return left < right ? left : right;
    case LLVMAnd:
        return left > right ? left : right;
    case LLVMMul:
        return left + right;
    case LLVMShl:
        return left + (ir_constant(LLVMGetOperand(value, 1), &constant) ? constant & 63 : 0);
    default:
        return 0;
    }
}

unsigned range_alignment_bits(const struct shapes *shapes, LLVMValueRef value)
{
    return find_alignment(shapes, value, 0);
}
