// A kernel that is written for CPUs gives each work-item a chunk, whose loop outweighs all else:
//
//     share = N / get_global_size(0);
//     for (i = id * share; i < min(id * share + share, N); i++)
//
// Both ends depend on the work-item, so it is their distance that has to be estimated.
#include "compiler/cost/trip_count.h"

#include "compiler/analysis/induction.h"
#include "compiler/analysis/ranges.h"
#include "compiler/cost/tuning.h"

#include <math.h>

enum { MAX_DEPTH = 8 };

static bool is_minimum(LLVMValueRef value)
{
    return ir_calls_intrinsic(value, "llvm.smin") || ir_calls_intrinsic(value, "llvm.umin");
}

static double likely_size(const struct shapes *shapes, LLVMValueRef value)
{
    for (unsigned d = 0; d < 3; d++) {
        if (value != LLVMGetParam(shapes->cfg->function, PARAMETER_GLOBAL_SIZE + d))
            continue;
        unsigned hint = shapes->kernel->variant->extent_hint[d];
        return hint && hint < 64 ? hint : tuning_get()->typical_side;
    }
    return NAN;
}

// NaN for a value that depends on anything but constants and the global size.
static double likely_value(const struct shapes *shapes, LLVMValueRef value, unsigned depth)
{
    int64_t constant;
    if (ir_constant(value, &constant))
        return (double)constant;
    if (!LLVMIsAInstruction(value))
        return likely_size(shapes, value);
    if (!depth || !ir_is_arithmetic(value))
        return NAN;
    // A division is guarded by a choice and a maximum, for a divisor that is zero.
    if (ir_opcode(value) == LLVMSelect)
        return LLVMIsAConstant(LLVMGetOperand(value, 1)) && ir_is_division(LLVMGetOperand(value, 2))
                   ? likely_value(shapes, LLVMGetOperand(value, 2), depth - 1)
                   : NAN;
    double left = likely_value(shapes, LLVMGetOperand(value, 0), depth - 1);
    LLVMOpcode opcode = ir_opcode(value);
    if (isnan(left) || opcode == LLVMZExt || opcode == LLVMSExt || opcode == LLVMTrunc ||
        opcode == LLVMFreeze)
        return left;
    if (ir_operand_count(value) != 2)
        return NAN;
    double right = likely_value(shapes, LLVMGetOperand(value, 1), depth - 1);
    if (opcode == LLVMAdd)
        return left + right;
    if (opcode == LLVMSDiv || opcode == LLVMUDiv)
        return right >= 1 ? floor(left / right) : NAN;
    return ir_calls_intrinsic(value, "llvm.umax") && !isnan(right) ? fmax(left, right) : NAN;
}

static int64_t scale_in(const struct affine *form, LLVMValueRef value)
{
    uint64_t scale = 0;
    for (unsigned i = 0; i < form->count; i++)
        scale += form->terms[i].value == value ? (uint64_t)form->terms[i].scale : 0;
    return (int64_t)scale;
}

// NaN if it is not known. A bound that is a minimum cuts short only the last chunk.
static double likely_distance(const struct shapes *shapes, LLVMValueRef first, LLVMValueRef bound,
                              unsigned depth)
{
    if (is_minimum(bound) && depth)
        return fmin(likely_distance(shapes, first, LLVMGetOperand(bound, 0), depth - 1),
                    likely_distance(shapes, first, LLVMGetOperand(bound, 1), depth - 1));
    struct affine from, to;
    if (!affine_low_32(first, &from) || !affine_low_32(bound, &to) || !from.count)
        return NAN;
    for (unsigned i = 0; i < from.count; i++)
        if (scale_in(&to, from.terms[i].value) != scale_in(&from, from.terms[i].value))
            return NAN;
    double distance = (int32_t)((uint64_t)to.constant - (uint64_t)from.constant);
    for (unsigned i = 0; i < to.count; i++)
        if (!scale_in(&from, to.terms[i].value))
            distance +=
                (double)to.terms[i].scale * likely_value(shapes, to.terms[i].value, MAX_DEPTH);
    return distance;
}

double trip_count_guess(const struct shapes *shapes, const struct cfg_loop *loop)
{
    struct induction_count count;
    if (!induction_count(shapes->cfg, loop, &count))
        return tuning_get()->unknown_trips;
    LLVMValueRef initial = cfg_initial_value(loop, count.counter);
    double distance = likely_distance(shapes, initial, count.bound, 2);
    if (distance - (double)count.bias > 0)
        return ceil((distance - (double)count.bias) / (double)count.step);

    // Where only a limit is known, the loop is taken to be short or typical.
    struct range first = range_of(shapes, initial), bound = range_of(shapes, count.bound);
    double most =
        ceil(((double)bound.high - (double)first.low - (double)count.bias) / (double)count.step);
    bool is_known =
        bound.low == bound.high && (double)first.high - (double)first.low < (double)count.step;
    if (most < 1 || (!count.is_signed && (first.low < 0 || bound.low < 0)))
        return tuning_get()->unknown_trips;
    return is_known ? most : fmin(most, tuning_get()->unknown_trips);
}
