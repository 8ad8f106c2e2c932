#include "compiler/builtins/pack/libclc.h"

#include "compiler/builtins/signature.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>
#include <stdio.h>
#include <string.h>

#define PREFIX "libclc."

static bool fail(const char *what, const char *detail)
{
    (void)fprintf(stderr, "libclc: %s: %s\n", what, detail);
    return false;
}

// NULL for a function that is not wanted from libclc.
static const char *wanted_name(LLVMValueRef function)
{
    size_t length = 0;
    const char *name = LLVMGetValueName2(function, &length);
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0 ? name + strlen(PREFIX) : NULL;
}

static void make_optional(LLVMValueRef value)
{
    if (!LLVMIsDeclaration(value) && LLVMGetLinkage(value) != LLVMInternalLinkage)
        LLVMSetLinkage(value, LLVMLinkOnceODRLinkage);
}

// The linker reads and copies only what `subset` declares, and what that uses.
static bool copy_subset(LLVMModuleRef subset, const char *path)
{
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef all = NULL;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message))
        return fail(path, message);
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(subset), bitcode, &all))
        return fail(path, "not bitcode");
    for (LLVMValueRef value = LLVMGetFirstFunction(all); value; value = LLVMGetNextFunction(value))
        make_optional(value);
    for (LLVMValueRef value = LLVMGetFirstGlobal(all); value; value = LLVMGetNextGlobal(value))
        make_optional(value);
    return !LLVMLinkModules2(subset, all) || fail(path, "cannot be linked");
}

// Constant memory is address space 4 on NVPTX. Only the text of a module lets that be changed.
static LLVMModuleRef move_tables(LLVMModuleRef subset)
{
    static const char space[] = "addrspace(4)";
    char *text = LLVMPrintModuleToString(subset);
    for (char *found = text; (found = strstr(found, space)); found++)
        found[strlen("addrspace(")] = '0' + SPACE_CONSTANT;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "");
    LLVMDisposeMessage(text);
    LLVMModuleRef moved = NULL;
    char *message = NULL;
    if (LLVMParseIRInContext2(LLVMGetModuleContext(subset), buffer, &moved, &message))
        fail("moving its tables", message);
    LLVMDisposeMemoryBuffer(buffer);
    return moved;
}

static void adopt_function(LLVMValueRef function)
{
    static const char *const attributes[] = {"target-features", "frame-pointer"};
    for (size_t i = 0; i < sizeof attributes / sizeof attributes[0]; i++) {
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, attributes[i],
                                         (unsigned)strlen(attributes[i]));
    }
    LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        LLVMSetInstructionCallConv(LLVMGetUser(use), LLVMSPIRFUNCCallConv);
    size_t length = 0;
    const char *name = LLVMGetValueName2(function, &length);
    char symbol[sizeof PREFIX + length];
    (void)snprintf(symbol, sizeof symbol, PREFIX "%s", name);
    LLVMSetValueName2(function, symbol, strlen(symbol));
}

static bool link_subset(LLVMModuleRef module, LLVMModuleRef subset)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(subset); function;
         function = LLVMGetNextFunction(function)) {
        if (!LLVMIsDeclaration(function))
            adopt_function(function);
    }
    LLVMSetTarget(subset, LLVMGetTarget(module));
    LLVMSetModuleDataLayout(subset, LLVMGetModuleDataLayout(module));
    if (LLVMLinkModules2(module, subset))
        return fail("its functions", "cannot be linked");
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (!wanted_name(function))
            continue;
        if (LLVMIsDeclaration(function))
            return fail(wanted_name(function), "not found");
        LLVMSetLinkage(function, LLVMInternalLinkage);
    }
    return true;
}

bool libclc_import(LLVMModuleRef module, const char *path)
{
    LLVMModuleRef subset = LLVMModuleCreateWithNameInContext("", LLVMGetModuleContext(module));
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (wanted_name(function))
            LLVMAddFunction(subset, wanted_name(function), LLVMGlobalGetValueType(function));
    }
    bool succeeded = true;
    if (LLVMGetFirstFunction(subset)) {
        LLVMModuleRef moved = copy_subset(subset, path) ? move_tables(subset) : NULL;
        succeeded = moved && link_subset(module, moved);
    }
    LLVMDisposeModule(subset);
    return succeeded;
}
