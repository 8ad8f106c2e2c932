#include "compiler/vectorise/division.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/values.h"

struct division {
    LLVMValueRef dividend, divisor;
    LLVMValueRef shared_divisor; // a scalar, where all lanes have the same
    bool is_signed;
};

static LLVMValueRef to_double(LLVMValueRef value, bool is_signed)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return build_cast(is_signed ? LLVMSIToFP : LLVMUIToFP, value,
                      ir_is_vector(type) ? LLVMVectorType(ir.f64, LLVMGetVectorSize(type))
                                         : ir.f64);
}

static LLVMValueRef narrow_quotient(const struct division *division)
{
    LLVMTypeRef type = LLVMTypeOf(division->dividend);
    unsigned lanes = LLVMGetVectorSize(type);
    LLVMValueRef dividend = to_double(division->dividend, division->is_signed), quotient;
    if (division->shared_divisor) {
        // Half a unit away from zero outweighs the rounding of the reciprocal.
        LLVMValueRef half = build_splat(LLVMConstReal(ir.f64, 0.5), lanes);
        if (division->is_signed)
            half = build_operation("llvm.copysign", half, dividend);
        LLVMValueRef reciprocal =
            build_binary(LLVMFDiv, LLVMConstReal(ir.f64, 1),
                         to_double(division->shared_divisor, division->is_signed));
        quotient = build_binary(LLVMFMul, build_binary(LLVMFAdd, dividend, half),
                                build_splat(reciprocal, lanes));
    } else {
        quotient =
            build_binary(LLVMFDiv, dividend, to_double(division->divisor, division->is_signed));
    }
    return build_cast(division->is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, type);
}

// Most 64-bit divisions are of indices, which fit 31 bits.
static LLVMValueRef wide_quotient(const struct division *division, LLVMValueRef mask)
{
    LLVMTypeRef type = LLVMTypeOf(division->dividend);
    LLVMTypeRef narrow = LLVMVectorType(ir.i32, LLVMGetVectorSize(type));
    LLVMValueRef quotient = build_variable(type);
    LLVMValueRef is_large = build_compare_constant(
        LLVMIntUGT, build_binary(LLVMOr, division->dividend, division->divisor), INT32_MAX);
    is_large = LLVMBuildFreeze(ir.builder, build_both(mask, is_large), "");
    struct build_choice choice = build_if(emit_any(is_large), BUILD_UNLIKELY);
    LLVMValueRef divisor = division->divisor;
    if (mask)
        divisor = build_select(mask, divisor, build_integer(type, 1));
    build_write(quotient, build_binary(division->is_signed ? LLVMSDiv : LLVMUDiv,
                                       division->dividend, divisor));
    build_else(&choice);
    struct division small = {
        build_resize(division->dividend, narrow, false),
        build_resize(division->divisor, narrow, false),
        division->shared_divisor ? build_resize(division->shared_divisor, ir.i32, false) : NULL,
        true,
    };
    build_write(quotient, build_resize(narrow_quotient(&small), type, false));
    build_end_if(&choice);
    return build_read(quotient);
}

LLVMValueRef emit_division(struct emitter *emitter, LLVMValueRef instruction, unsigned part,
                           unsigned component)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    LLVMValueRef divisor = LLVMGetOperand(instruction, 1);
    struct division division = {
        .dividend = emit_vector(emitter, LLVMGetOperand(instruction, 0), part, component),
        .divisor = emit_vector(emitter, divisor, part, component),
        .is_signed = opcode == LLVMSDiv || opcode == LLVMSRem,
    };
    if (LLVMIsAConstant(divisor))
        return build_binary(opcode, division.dividend, division.divisor);
    if (!emit_shape(emitter, divisor)->stride[AXIS_LANE])
        division.shared_divisor =
            build_component(emit_scalar(emitter, divisor, part, NULL), component);
    LLVMValueRef quotient =
        ir_bits(ir_element_type(LLVMTypeOf(instruction))) <= 32
            ? narrow_quotient(&division)
            : wide_quotient(&division, emit_mask(emitter, emit_shape(emitter, instruction), part));
    if (opcode == LLVMUDiv || opcode == LLVMSDiv)
        return quotient;
    return build_binary(LLVMSub, division.dividend,
                        build_binary(LLVMMul, quotient, division.divisor));
}
