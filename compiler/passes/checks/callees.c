#include "compiler/passes/checks/callees.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

// Its value is the number of the function's own parameters.
#define EXTENDED "weft.own-parameters"

static bool has_bounds(LLVMValueRef function, unsigned parameter)
{
    return ir_is_pointer(LLVMTypeOf(LLVMGetParam(function, parameter))) &&
           !ir_has_attribute(function, parameter + 1, "byval");
}

unsigned callees_bounds_parameter(LLVMValueRef function, unsigned parameter)
{
    LLVMAttributeRef mark =
        LLVMGetStringAttributeAtIndex(function, IR_FUNCTION, EXTENDED, strlen(EXTENDED));
    unsigned length,
        first = mark ? strtoul(LLVMGetStringAttributeValue(mark, &length), NULL, 10) : 0;
    if (parameter >= first || !has_bounds(function, parameter))
        return 0;
    for (unsigned i = 0; i < parameter; i++)
        first += CALLEE_BOUNDS_COUNT * has_bounds(function, i);
    return first;
}

static LLVMTypeRef extended_type(LLVMValueRef function)
{
    struct list types = {0};
    unsigned count = LLVMCountParams(function);
    for (unsigned i = 0; i < count; i++)
        list_add(&types, LLVMTypeOf(LLVMGetParam(function, i)));
    for (unsigned i = 0; i < count; i++)
        for (unsigned j = 0; has_bounds(function, i) && j < CALLEE_BOUNDS_COUNT; j++)
            list_add(&types, j == CALLEE_OBJECT ? ir.pointer : ir.i64);
    return LLVMFunctionType(LLVMGetReturnType(LLVMGlobalGetValueType(function)),
                            (LLVMTypeRef *)types.items, types.count, false);
}

static void copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = SCRATCH_NEW(LLVMAttributeRef, count + 1);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        if (LLVMIsAFunction(to))
            LLVMAddAttributeAtIndex(to, index, attributes[i]);
        else
            LLVMAddCallSiteAttribute(to, index, attributes[i]);
}

static void redirect_call(LLVMValueRef call, LLVMValueRef extended)
{
    unsigned count = LLVMCountParams(extended), own = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = SCRATCH_NEW(LLVMValueRef, count);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = i < own ? LLVMGetOperand(call, i)
                               : LLVMGetPoison(LLVMTypeOf(LLVMGetParam(extended, i)));
    build_before(call);
    LLVMValueRef replacement = build_call(extended, arguments);
    for (unsigned index = 0; index <= own; index++)
        copy_attributes(extended, replacement, index);
    edit_replace(call, replacement);
}

static LLVMValueRef extend(LLVMValueRef function)
{
    LLVMTypeRef type = extended_type(function);
    if (type == LLVMGlobalGetValueType(function))
        return function;
    const char *name = scratch_format("%s", ir_name(function));
    const char *count = scratch_format("%u", LLVMCountParams(function));
    LLVMValueRef extended = build_function("", type);
    copy_attributes(function, extended, IR_FUNCTION);
    for (unsigned index = 0; index <= LLVMCountParams(function); index++)
        copy_attributes(function, extended, index);
    LLVMAddAttributeAtIndex(
        extended, IR_FUNCTION,
        LLVMCreateStringAttribute(ir.context, EXTENDED, strlen(EXTENDED), count, strlen(count)));
    LLVMSetSubprogram(extended, LLVMGetSubprogram(function));
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(function));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(extended, block);
    }
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(extended, i));
    struct list calls = ir_users(function);
    LIST_EACH (LLVMValueRef, call, calls)
        redirect_call(call, extended);
    LLVMDeleteFunction(function);
    LLVMSetValueName2(extended, name, strlen(name));
    return extended;
}

// OpenCL C has no pointers to functions, but a program may be written in LLVM's IR.
static bool is_only_called(LLVMValueRef function)
{
    struct list users = ir_users(function);
    LIST_EACH (LLVMValueRef, user, users)
        if (ir_callee(user) != function ||
            LLVMGetCalledFunctionType(user) != LLVMGlobalGetValueType(function))
            return false;
    return true;
}

struct list callees_extend(const struct kernel *kernel)
{
    struct list callees = {0};
    EACH_FUNCTION (function)
        if (function != kernel->function && !LLVMIsDeclaration(function) &&
            !site_is_in_library(function) && is_only_called(function))
            list_add(&callees, function);
    for (unsigned i = 0; i < callees.count; i++)
        callees.items[i] = extend(callees.items[i]);
    return callees;
}
