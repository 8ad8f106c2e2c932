// LLVM's C API cannot change a value's type. So each function and instruction that names an opaque
// type is made again, and its users are pointed at the new one. Types disagree only in between.
#include "compiler/builtins/opaque.h"

#include "compiler/builtins/expand/site.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static LLVMTypeRef lower_type(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMTargetExtTypeKind)
        return LLVMPointerTypeInContext(LLVMGetTypeContext(type), SPACE_CONSTANT);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        return LLVMArrayType2(lower_type(LLVMGetElementType(type)), LLVMGetArrayLength2(type));
    return type;
}

static bool is_opaque(LLVMTypeRef type)
{
    return lower_type(type) != type;
}

static LLVMTypeRef lower_function_type(LLVMTypeRef type)
{
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef parameters[count + 1];
    LLVMGetParamTypes(type, parameters);
    for (unsigned i = 0; i < count; i++)
        parameters[i] = lower_type(parameters[i]);
    return LLVMFunctionType(lower_type(LLVMGetReturnType(type)), parameters, count,
                            LLVMIsFunctionVarArg(type));
}

static void move_uses(LLVMValueRef from, LLVMValueRef to)
{
    if (LLVMTypeOf(from) == LLVMTypeOf(to)) {
        LLVMReplaceAllUsesWith(from, to);
        return;
    }
    for (LLVMUseRef use; (use = LLVMGetFirstUse(from));) {
        LLVMValueRef user = LLVMGetUser(use);
        for (int i = 0; i < LLVMGetNumOperands(user); i++) {
            if (LLVMGetOperand(user, (unsigned)i) == from)
                LLVMSetOperand(user, (unsigned)i, to);
        }
    }
}

static void move_name(LLVMValueRef from, LLVMValueRef to)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(from, &length);
    char copy[length + 1];
    memcpy(copy, name, length);
    LLVMSetValueName2(from, "", 0);
    LLVMSetValueName2(to, copy, length);
}

// Index -1 is the function itself, 0 its result, and the parameters follow.
static void copy_attributes(LLVMValueRef from, LLVMValueRef to)
{
    for (int index = -1; index <= (int)LLVMCountParams(from); index++) {
        unsigned count = LLVMGetAttributeCountAtIndex(from, (unsigned)index);
        LLVMAttributeRef attributes[count + 1];
        LLVMGetAttributesAtIndex(from, (unsigned)index, attributes);
        for (unsigned i = 0; i < count; i++)
            LLVMAddAttributeAtIndex(to, (unsigned)index, attributes[i]);
    }
}

static void copy_call_attributes(LLVMValueRef from, LLVMValueRef to)
{
    for (int index = -1; index <= (int)LLVMGetNumArgOperands(from); index++) {
        unsigned count = LLVMGetCallSiteAttributeCount(from, (unsigned)index);
        LLVMAttributeRef attributes[count + 1];
        LLVMGetCallSiteAttributes(from, (unsigned)index, attributes);
        for (unsigned i = 0; i < count; i++)
            LLVMAddCallSiteAttribute(to, (unsigned)index, attributes[i]);
    }
}

static void copy_metadata(LLVMValueRef from, LLVMValueRef to)
{
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                              LLVMValueMetadataEntriesGetMetadata(entries, i));
    }
    LLVMDisposeValueMetadataEntries(entries);
}

static void move_blocks(LLVMValueRef from, LLVMValueRef to)
{
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
}

static void lower_signature(LLVMValueRef function)
{
    LLVMTypeRef type = lower_function_type(LLVMGlobalGetValueType(function));
    if (type == LLVMGlobalGetValueType(function))
        return;
    LLVMValueRef lowered = LLVMAddFunction(LLVMGetGlobalParent(function), "", type);
    move_name(function, lowered);
    LLVMSetLinkage(lowered, LLVMGetLinkage(function));
    LLVMSetFunctionCallConv(lowered, LLVMGetFunctionCallConv(function));
    copy_attributes(function, lowered);
    copy_metadata(function, lowered);
    move_blocks(function, lowered);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        move_name(LLVMGetParam(function, i), LLVMGetParam(lowered, i));
        move_uses(LLVMGetParam(function, i), LLVMGetParam(lowered, i));
    }
    move_uses(function, lowered);
    LLVMDeleteFunction(function);
}

static LLVMValueRef remake_call(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef *operands)
{
    LLVMTypeRef type = lower_function_type(LLVMGetCalledFunctionType(call));
    if (type == LLVMGetCalledFunctionType(call))
        return NULL;
    size_t length = 0;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(call), &length);
    if (strcmp(name, "__translate_sampler_initializer") == 0)
        return LLVMBuildIntToPtr(builder, operands[0], LLVMGetReturnType(type), "");
    if (strncmp(name, "_Z13__weft_opaque", strlen("_Z13__weft_opaque")) == 0)
        return operands[0];
    LLVMValueRef lowered = LLVMBuildCall2(builder, type, LLVMGetCalledValue(call), operands,
                                          LLVMGetNumArgOperands(call), "");
    LLVMSetInstructionCallConv(lowered, LLVMGetInstructionCallConv(call));
    copy_call_attributes(call, lowered);
    return lowered;
}

static LLVMValueRef remake_phi(LLVMBuilderRef builder, LLVMValueRef phi, LLVMValueRef *operands)
{
    LLVMValueRef lowered = LLVMBuildPhi(builder, lower_type(LLVMTypeOf(phi)), "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMBasicBlockRef block = LLVMGetIncomingBlock(phi, i);
        // A value from later in the function is still opaque, and is only let in afterwards.
        LLVMValueRef placeholder = LLVMGetPoison(LLVMTypeOf(lowered));
        LLVMAddIncoming(lowered, &placeholder, &block, 1);
        LLVMSetOperand(lowered, i, operands[i]);
    }
    return lowered;
}

static bool names_opaque_type(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAlloca:
        return is_opaque(LLVMGetAllocatedType(instruction));
    case LLVMGetElementPtr:
        return is_opaque(LLVMGetGEPSourceElementType(instruction));
    case LLVMCall:
        return LLVMGetCalledFunctionType(instruction) !=
               lower_function_type(LLVMGetCalledFunctionType(instruction));
    default:
        return is_opaque(LLVMTypeOf(instruction));
    }
}

static LLVMValueRef remake(LLVMBuilderRef builder, LLVMValueRef old)
{
    unsigned count = (unsigned)LLVMGetNumOperands(old);
    LLVMValueRef operands[count + 3];
    memset((void *)operands, 0, sizeof operands);
    for (unsigned i = 0; i < count; i++)
        operands[i] = LLVMGetOperand(old, i);
    switch (LLVMGetInstructionOpcode(old)) {
    case LLVMAlloca:
        return LLVMBuildAlloca(builder, lower_type(LLVMGetAllocatedType(old)), "");
    case LLVMGetElementPtr:
        return LLVMBuildGEP2(builder, lower_type(LLVMGetGEPSourceElementType(old)), operands[0],
                             operands + 1, count - 1, "");
    case LLVMLoad:
        return LLVMBuildLoad2(builder, lower_type(LLVMTypeOf(old)), operands[0], "");
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMPHI:
        return remake_phi(builder, old, operands);
    case LLVMCall:
        return remake_call(builder, old, operands);
    default:
        return NULL;
    }
}

static void lower_instruction(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (LLVMIsConstant(operand) && is_opaque(LLVMTypeOf(operand)))
            LLVMSetOperand(instruction, i, LLVMConstNull(lower_type(LLVMTypeOf(operand))));
    }
    if (!names_opaque_type(instruction))
        return;
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    LLVMValueRef lowered = remake(builder, instruction);
    if (!lowered)
        return;
    move_uses(instruction, lowered);
    LLVMInstructionEraseFromParent(instruction);
}

static void lower_body(LLVMBuilderRef builder, LLVMValueRef function)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;) {
            LLVMValueRef instruction = next;
            next = LLVMGetNextInstruction(next);
            lower_instruction(builder, instruction);
        }
    }
}

void opaque_lower(LLVMModuleRef module)
{
    for (LLVMValueRef next = LLVMGetLastFunction(module); next;) {
        LLVMValueRef function = next;
        next = LLVMGetPreviousFunction(next);
        lower_signature(function);
    }
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        lower_body(builder, function);
    LLVMDisposeBuilder(builder);
}
