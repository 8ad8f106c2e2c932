#include "compiler/program/assembly.h"

#include "compiler/ir/scratch.h"
#include "compiler/ir/types.h"

#include <ctype.h>
#include <llvm-c/Target.h>
#include <stdlib.h>
#include <string.h>

struct output {
    LLVMValueRef address; // NULL when the call returns it
    LLVMValueRef value;   // of the input that is tied to it, or NULL
};

static bool is_empty(LLVMValueRef assembly)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(assembly, &length);
    for (size_t i = 0; i < length; i++)
        if (!isspace((unsigned char)text[i]) && text[i] != ';')
            return false;
    return true;
}

// Constraints read like "=r,=*m,0,~{memory}". Inputs, and outputs marked `*`, each take an operand.
static struct list read_outputs(LLVMValueRef call, char *constraints)
{
    struct list outputs = {0};
    unsigned operand = 0;
    for (const char *word; (word = strsep(&constraints, ",")) && *word && *word != '~';) {
        if (*word == '=') {
            struct output *output = SCRATCH_NEW(struct output, 1);
            output->address = strchr(word, '*') ? LLVMGetOperand(call, operand++) : NULL;
            list_add(&outputs, output);
            continue;
        }
        LLVMValueRef input = LLVMGetOperand(call, operand++);
        unsigned long tie = strtoul(word, NULL, 10);
        if (isdigit((unsigned char)*word) && tie < outputs.count)
            ((struct output *)outputs.items[tie])->value = input;
    }
    return outputs;
}

// A register holds any type, so a tied input may differ from its output.
static LLVMValueRef build_as(LLVMBuilderRef builder, LLVMTargetDataRef layout, LLVMValueRef value,
                             LLVMTypeRef type)
{
    if (!value)
        return LLVMConstNull(type);
    LLVMTypeRef from = LLVMTypeOf(value);
    if (from == type)
        return value;
    LLVMContextRef context = LLVMGetTypeContext(type);
    LLVMTypeRef bits = LLVMIntTypeInContext(context, (unsigned)LLVMSizeOfTypeInBits(layout, from));
    value =
        LLVMBuildCast(builder, ir_is_pointer(from) ? LLVMPtrToInt : LLVMBitCast, value, bits, "");
    bits = LLVMIntTypeInContext(context, (unsigned)LLVMSizeOfTypeInBits(layout, type));
    value = LLVMBuildIntCast2(builder, value, bits, false, "");
    return LLVMBuildCast(builder, ir_is_pointer(type) ? LLVMIntToPtr : LLVMBitCast, value, type,
                         "");
}

static void replace(LLVMBuilderRef builder, LLVMTargetDataRef layout, LLVMValueRef call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    char *constraints = scratch_format("%.*s", (int)length, text);
    LLVMPositionBuilderBefore(builder, call);
    if (strstr(constraints, "~{memory}"))
        LLVMBuildFence(builder, LLVMAtomicOrderingAcquireRelease, true, "");
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef result = NULL;
    unsigned returned = 0;
    struct list outputs = read_outputs(call, constraints);
    LIST_EACH (struct output *, output, outputs) {
        if (output->address) {
            if (output->value)
                LLVMSetAlignment(LLVMBuildStore(builder, output->value, output->address), 1);
        } else if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            LLVMValueRef value =
                build_as(builder, layout, output->value, LLVMStructGetTypeAtIndex(type, returned));
            result = LLVMBuildInsertValue(builder, result ? result : LLVMConstNull(type), value,
                                          returned++, "");
        } else {
            result = build_as(builder, layout, output->value, type);
        }
    }
    if (result)
        LLVMReplaceAllUsesWith(call, result);
    LLVMInstructionEraseFromParent(call);
}

void assembly_remove_empty(LLVMModuleRef module)
{
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
    struct list calls = assembly_find_calls(module);
    LIST_EACH (LLVMValueRef, call, calls)
        if (is_empty(LLVMGetCalledValue(call)))
            replace(builder, LLVMGetModuleDataLayout(module), call);
    LLVMDisposeBuilder(builder);
}

struct list assembly_find_calls(LLVMModuleRef module)
{
    struct list calls = {0};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
                 instruction = LLVMGetNextInstruction(instruction))
                if (LLVMIsACallInst(instruction) &&
                    LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
                    list_add(&calls, instruction);
    return calls;
}
