#include "compiler/builtins/expand/site.h"

#include "compiler/builtins/primitives.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

#define MAX_WIDTH 16

void site_open(struct site *site, LLVMValueRef call, const struct signature *signature)
{
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetCalledValue(call));
    LLVMContextRef context = LLVMGetModuleContext(module);
    *site = (struct site){.builder = LLVMCreateBuilderInContext(context),
                          .module = module,
                          .context = context,
                          .call = call,
                          .result = LLVMTypeOf(call),
                          .signature = signature};
    LLVMPositionBuilderBefore(site->builder, call);
    LLVMSetCurrentDebugLocation2(site->builder, LLVMInstructionGetDebugLoc(call));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call) && i < SIGNATURE_MAX_PARAMETERS; i++)
        site->arguments[i] = LLVMGetOperand(call, i);
}

bool site_close(struct site *site, LLVMValueRef value)
{
    LLVMDisposeBuilder(site->builder);
    if (LLVMGetTypeKind(site->result) != LLVMVoidTypeKind) {
        if (!value || LLVMTypeOf(value) != site->result)
            return false;
        LLVMReplaceAllUsesWith(site->call, value);
    }
    LLVMInstructionEraseFromParent(site->call);
    return true;
}

LLVMValueRef site_next_call(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsACallInst(user) && LLVMGetCalledValue(user) == function)
            return user;
    }
    return NULL;
}

bool site_is_in_library(LLVMValueRef function)
{
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    return length && !strncmp(name, SITE_LIBRARY_PREFIX, strlen(SITE_LIBRARY_PREFIX));
}

bool site_allows(const struct site *site, LLVMFastMathFlags flag)
{
    return LLVMCanValueUseFastMathFlags(site->call) && (LLVMGetFastMathFlags(site->call) & flag);
}

LLVMTypeRef site_number_type(const struct site *site, enum signature_element element)
{
    switch (element) {
    case ELEMENT_HALF:
        return LLVMHalfTypeInContext(site->context);
    case ELEMENT_FLOAT:
        return LLVMFloatTypeInContext(site->context);
    case ELEMENT_DOUBLE:
        return LLVMDoubleTypeInContext(site->context);
    default:
        return LLVMIntTypeInContext(site->context, 8 * signature_size(element));
    }
}

static LLVMValueRef repeat_constant(LLVMValueRef value, unsigned width)
{
    LLVMValueRef components[MAX_WIDTH];
    for (unsigned i = 0; i < width; i++)
        components[i] = value;
    return width > 1 ? LLVMConstVector(components, width) : value;
}

LLVMValueRef site_integer(LLVMTypeRef type, int64_t value)
{
    uint64_t bits = (uint64_t)value & (UINT64_MAX >> (64 - ir_element_bits(type)));
    return repeat_constant(LLVMConstInt(ir_element_type(type), bits, false),
                           ir_element_count(type));
}

LLVMValueRef site_real(LLVMTypeRef type, double value)
{
    return repeat_constant(LLVMConstReal(ir_element_type(type), value), ir_element_count(type));
}

uint64_t site_constant_or(LLVMValueRef value, uint64_t otherwise)
{
    return value && LLVMIsAConstantInt(value) ? LLVMConstIntGetZExtValue(value) : otherwise;
}

static LLVMValueRef component_index(const struct site *site, unsigned index)
{
    return LLVMConstInt(LLVMInt32TypeInContext(site->context), index, false);
}

LLVMValueRef site_splat(const struct site *site, LLVMValueRef value, LLVMTypeRef shape)
{
    if (ir_element_count(shape) == 1 || ir_element_count(LLVMTypeOf(value)) > 1)
        return value;
    LLVMValueRef poison = LLVMGetPoison(ir_vector_type(LLVMTypeOf(value), ir_element_count(shape)));
    LLVMValueRef first =
        LLVMBuildInsertElement(site->builder, poison, value, component_index(site, 0), "");
    return LLVMBuildShuffleVector(site->builder, first, poison,
                                  LLVMConstNull(ir_integers_like(shape, 32)), "");
}

LLVMValueRef site_component(const struct site *site, LLVMValueRef value, unsigned index)
{
    if (ir_element_count(LLVMTypeOf(value)) == 1)
        return value;
    return LLVMBuildExtractElement(site->builder, value, component_index(site, index), "");
}

LLVMValueRef site_as_integer(const struct site *site, LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMBuildBitCast(site->builder, value, ir_integers_like(type, ir_element_bits(type)),
                            "");
}

LLVMValueRef site_named_pointer(LLVMValueRef pointer)
{
    bool is_cast =
        LLVMIsAAddrSpaceCastInst(pointer) ||
        (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMAddrSpaceCast);
    return is_cast && site_space(pointer) == SPACE_GENERIC ? LLVMGetOperand(pointer, 0) : pointer;
}

enum signature_space site_space(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

LLVMValueRef site_variable(const struct site *site, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(site->call));
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(site->context);
    LLVMPositionBuilderBefore(builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
    LLVMValueRef variable = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return variable;
}

LLVMValueRef site_intrinsic(const struct site *site, const char *name, LLVMValueRef *arguments,
                            unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef function = LLVMGetIntrinsicDeclaration(site->module, id, &type, 1);
    return LLVMBuildCall2(site->builder, LLVMGlobalGetValueType(function), function, arguments,
                          count, "");
}

void site_add_attribute(LLVMValueRef function, const char *name, uint64_t value)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, value));
}

LLVMValueRef site_call_primitive(const struct site *site, const char *name, LLVMTypeRef result,
                                 LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef parameters[SIGNATURE_MAX_PARAMETERS];
    for (unsigned i = 0; i < count; i++)
        parameters[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(site->module, name);
    if (!function) {
        function = LLVMAddFunction(site->module, name, type);
        LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
        site_add_attribute(function, "nounwind", 0);
    }
    LLVMValueRef call = LLVMBuildCall2(site->builder, type, function, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function));
    return call;
}

LLVMValueRef site_call_library(const struct site *site, const char *name, LLVMTypeRef result,
                               LLVMValueRef *arguments, unsigned count)
{
    char symbol[sizeof SITE_LIBRARY_PREFIX + SIGNATURE_MAX_MANGLED];
    (void)snprintf(symbol, sizeof symbol, SITE_LIBRARY_PREFIX "%s", name);
    return site_call_primitive(site, symbol, result, arguments, count);
}

void site_note_for_races(LLVMValueRef instruction, unsigned note)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    LLVMMetadataRef value =
        LLVMValueAsMetadata(site_integer(LLVMInt32TypeInContext(context), note));
    LLVMSetMetadata(
        instruction,
        LLVMGetMDKindIDInContext(context, PRIMITIVE_RACE_NOTE, strlen(PRIMITIVE_RACE_NOTE)),
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &value, 1)));
}
