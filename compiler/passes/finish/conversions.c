// For x86-64, LLVM 22 takes a vector apart to convert it to integers with saturation
// (llvm-project issue 51923).
//
// Needs the finished module. Leaves each such conversion as a plain one between comparisons.
//
//     convert_uchar_sat(x)
//     // becomes
//     (uchar)(int)(x > 255 ? 255 : x > 0 ? x : 0)
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/finish/passes.h"

#include <math.h>

static LLVMValueRef real_like(LLVMValueRef value, double number)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef scalar = LLVMConstReal(ir_element_type(type), number);
    return ir_is_vector(type) ? build_splat(scalar, LLVMGetVectorSize(type)) : scalar;
}

static LLVMValueRef compared(LLVMRealPredicate predicate, LLVMValueRef value, double limit)
{
    return LLVMBuildFCmp(ir.builder, predicate, value, real_like(value, limit), "");
}

static LLVMValueRef build_saturated(LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
    if (ir_bits(ir_element_type(LLVMTypeOf(value))) == 16)
        value =
            build_cast(LLVMFPExt, value, ir_shaped_like(LLVMFloatTypeInContext(ir.context), type));
    unsigned bits = ir_bits(ir_element_type(type)), value_bits = bits - is_signed;
    unsigned precision = ir_element_type(LLVMTypeOf(value)) == ir.f64 ? 53 : 24;
    double end = ldexp(1, (int)value_bits), least = is_signed ? -end : 0;
    // The lower bound comes last. AArch64's maximum lets a signalling NaN through, which its
    // truncation turns into zero, but a minimum would turn into the upper bound.
    LLVMValueRef bounded = value;
    if (value_bits <= precision)
        bounded =
            build_select(compared(LLVMRealOGT, value, end - 1), real_like(value, end - 1), value);
    bounded = build_select(compared(LLVMRealOGT, bounded, least), bounded, real_like(value, least));
    // Every CPU converts to a signed 32-bit integer, which holds all the narrower types.
    LLVMValueRef result = build_cast(is_signed || bits < 32 ? LLVMFPToSI : LLVMFPToUI, bounded,
                                     bits < 32 ? ir_shaped_like(ir.i32, type) : type);
    LLVMTypeRef wide = LLVMTypeOf(result);
    if (value_bits > precision)
        result =
            build_select(compared(LLVMRealOGE, value, end),
                         build_integer(wide, (int64_t)(UINT64_MAX >> (64 - value_bits))), result);
    if (is_signed)
        result = build_select(compared(LLVMRealORD, value, 0), result, LLVMConstNull(wide));
    return build_resize(result, type, is_signed);
}

void pass_lower_conversions(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, call, instructions) {
            bool is_signed = ir_calls_intrinsic(call, "llvm.fptosi.sat");
            if (!is_signed && !ir_calls_intrinsic(call, "llvm.fptoui.sat"))
                continue;
            build_before(call);
            edit_replace(call,
                         build_saturated(LLVMGetOperand(call, 0), LLVMTypeOf(call), is_signed));
        }
    }
}
