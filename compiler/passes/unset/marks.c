#include "compiler/passes/unset/marks.h"

#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"

LLVMValueRef marks_as_shadow(LLVMValueRef access)
{
    ir_add_tag(access, RACES_UNWATCHED);
    return access;
}

LLVMValueRef marks_build_call(const char *name, LLVMTypeRef result, LLVMValueRef *arguments,
                              unsigned count)
{
    LLVMTypeRef types[count + 1];
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, name);
    if (!function)
        function = LLVMAddFunction(ir.module, name, type);
    assert(LLVMGlobalGetValueType(function) == type);
    return build_call(function, arguments);
}

void marks_describe(LLVMValueRef function, uint64_t memory)
{
    static const char *const attributes[] = {"nounwind", "willreturn", "nosync", "nofree"};
    for (unsigned i = 0; i < sizeof attributes / sizeof *attributes; i++)
        ir_add_attribute(function, IR_FUNCTION, attributes[i], 0);
    ir_add_attribute(function, IR_FUNCTION, "memory", memory);
}

void marks_remove(void)
{
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, call, instructions) {
            if (ir_calls_intrinsic(call, MARKS_SOURCE))
                edit_replace(call, LLVMGetOperand(call, 0));
            else if (ir_calls_intrinsic(call, MARKS_BRANCH))
                LLVMInstructionEraseFromParent(call);
        }
    }
}
