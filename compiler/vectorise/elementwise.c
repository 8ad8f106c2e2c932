#include "compiler/vectorise/elementwise.h"

#include "compiler/analysis/widenable.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"

LLVMValueRef emit_overloaded(LLVMValueRef call, LLVMTypeRef *types, unsigned type_count,
                             LLVMValueRef *operands)
{
    unsigned id = LLVMGetIntrinsicID(ir_callee(call));
    return build_call(LLVMGetIntrinsicDeclaration(ir.module, id, types, type_count), operands);
}

static LLVMValueRef widen_call(LLVMValueRef call, LLVMValueRef *operands, LLVMTypeRef type)
{
    const struct elementwise *intrinsic = widenable_intrinsic(call);
    for (unsigned i = intrinsic->vector_operands; i < ir_operand_count(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    if (!LLVMGetIntrinsicID(ir_callee(call)))
        return build_call(edit_vector_form(ir_callee(call), LLVMGetVectorSize(type)), operands);
    LLVMTypeRef types[] = {type, LLVMTypeOf(operands[0])};
    return emit_overloaded(call, types + !intrinsic->converts, 1 + intrinsic->converts, operands);
}

static LLVMValueRef widen_gep(LLVMValueRef gep, LLVMValueRef *operands)
{
    for (unsigned i = 1; i < ir_operand_count(gep); i++)
        if (LLVMIsAConstantInt(LLVMGetOperand(gep, i)))
            operands[i] = LLVMGetOperand(gep, i);
    return LLVMBuildGEP2(ir.builder, LLVMGetGEPSourceElementType(gep), operands[0], operands + 1,
                         ir_operand_count(gep) - 1, "");
}

static LLVMValueRef widen(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    switch (opcode) {
    case LLVMCall:
        return widen_call(instruction, operands, type);
    case LLVMGetElementPtr:
        return widen_gep(instruction, operands);
    case LLVMICmp:
        return build_compare(LLVMGetICmpPredicate(instruction), operands[0], operands[1]);
    case LLVMFCmp:
        return LLVMBuildFCmp(ir.builder, LLVMGetFCmpPredicate(instruction), operands[0],
                             operands[1], "");
    case LLVMSelect:
        return build_select(operands[0], operands[1], operands[2]);
    case LLVMFNeg:
        return LLVMBuildFNeg(ir.builder, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(ir.builder, operands[0], "");
    case LLVMUIToFP: // the signed conversion is the one that CPUs have
        return build_cast(LLVMGetNNeg(instruction) ? LLVMSIToFP : opcode, operands[0], type);
    default:
        return LLVMIsACastInst(instruction) ? build_cast(opcode, operands[0], type)
                                            : build_binary(opcode, operands[0], operands[1]);
    }
}

LLVMValueRef emit_elementwise(LLVMValueRef instruction, LLVMValueRef *operands, LLVMTypeRef type)
{
    LLVMValueRef result = widen(instruction, operands, type);
    if (result != operands[0] && LLVMIsAInstruction(result) &&
        LLVMCanValueUseFastMathFlags(instruction) && LLVMCanValueUseFastMathFlags(result))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(instruction));
    return result;
}
