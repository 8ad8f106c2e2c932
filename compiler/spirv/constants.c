// Constants. The driver has already put specialised values in place of the defaults.
#include "compiler/spirv/reader.h"

static LLVMValueRef make_boolean(const struct spirv_step *step)
{
    spirv_require(step, step->type == LLVMInt1TypeInContext(step->reader->context));
    return LLVMConstInt(step->type, step->rule->detail, false);
}

static LLVMValueRef make_number(const struct spirv_step *step)
{
    unsigned bits = ir_element_bits(step->type);
    spirv_require(step, bits && ir_element_count(step->type) == 1);
    uint64_t number = spirv_word(step, 0) | (bits > 32 ? (uint64_t)spirv_word(step, 1) << 32 : 0);
    number &= UINT64_MAX >> (64 - bits);
    return LLVMConstBitCast(LLVMConstInt(ir_integers_like(step->type, bits), number, false),
                            step->type);
}

static LLVMValueRef make_null(const struct spirv_step *step)
{
    spirv_require(step, LLVMTypeIsSized(step->type));
    return LLVMConstNull(step->type);
}

static LLVMValueRef make_undefined(const struct spirv_step *step)
{
    return LLVMTypeIsSized(step->type) ? LLVMGetUndef(step->type) : NULL;
}

static LLVMValueRef make_sampler(const struct spirv_step *step)
{
    // The CLK_* bits of OpenCL C.
    LLVMValueRef bits = spirv_int(step->reader, spirv_word(step, 0) << 1 | !!spirv_word(step, 1) |
                                                    (spirv_word(step, 2) + 1) << 4);
    LLVMTypeRef parameter = LLVMTypeOf(bits);
    return spirv_call_symbol(step, "__translate_sampler_initializer",
                             LLVMFunctionType(step->type, &parameter, 1, false), &bits, 1);
}

static LLVMValueRef make_operation(const struct spirv_step *step)
{
    struct spirv_instruction operation = *step->instruction;
    operation.opcode = spirv_word(step, 0);
    operation.words++;
    operation.count--;
    return spirv_translate(step->reader, step->builder, &operation);
}

const struct spirv_rule spirv_constant_rules[] = {
    {SpvOpConstantTrue, make_boolean, .detail = true},
    {SpvOpConstantFalse, make_boolean, .detail = false},
    {SpvOpSpecConstantTrue, make_boolean, .detail = true},
    {SpvOpSpecConstantFalse, make_boolean, .detail = false},
    {SpvOpConstant, .translate = make_number},
    {SpvOpSpecConstant, .translate = make_number},
    {SpvOpConstantNull, .translate = make_null},
    {SpvOpUndef, .translate = make_undefined},
    {SpvOpConstantSampler, .translate = make_sampler},
    {SpvOpSpecConstantOp, .translate = make_operation},
    {0},
};
