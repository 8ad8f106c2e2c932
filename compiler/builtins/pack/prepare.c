// weft-prepare LIBCLC INPUT OUTPUT: turns clang's bitcode for one file of the library into the form
// that is packed. It expands, imports and optimises now, so that weftc need not.
#include "compiler/builtins/expand/expand.h"
#include "compiler/builtins/expand/site.h"
#include "compiler/builtins/opaque.h"
#include "compiler/builtins/pack/files.h"
#include "compiler/builtins/pack/libclc.h"
#include "compiler/builtins/primitives.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// No unrolling or vectorising: that is for the kernel's own pipeline to decide.
static const char passes[] =
    "function(lower-expect,sroa,early-cse,simplifycfg),"
    "cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce),"
    "function-attrs),globaldce,strip-dead-prototypes";

static const char *name_of(LLVMValueRef value)
{
    size_t length = 0;
    return LLVMGetValueName2(value, &length);
}

static bool expand_all(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        if (expand_provides(name_of(function)) && !expand_calls(function, name_of(function)))
            return false;
    }
    return true;
}

static bool optimise(LLVMModuleRef module)
{
    // Selects suit lanes better than branches do, but for those marked as rare.
    const char *const flags[] = {"weft-prepare", "-two-entry-phi-node-folding-threshold=16"};
    LLVMParseCommandLineOptions(2, flags, "");
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (error)
        (void)fprintf(stderr, "%s\n", LLVMGetErrorMessage(error));
    return !error;
}

// What the file exports stays external. The rest can be shared by the pieces cut from it.
static void publish(LLVMValueRef value, const char *file)
{
    if (LLVMIsDeclaration(value))
        return;
    bool is_exported = LLVMIsAFunction(value) && LLVMGetLinkage(value) == LLVMExternalLinkage;
    char *symbol = NULL;
    if (asprintf(&symbol, SITE_LIBRARY_PREFIX "%s%s", name_of(value), is_exported ? "" : file) < 0)
        exit(EXIT_FAILURE);
    LLVMValueRef declared = LLVMGetNamedFunction(LLVMGetGlobalParent(value), symbol);
    if (declared) {
        LLVMReplaceAllUsesWith(declared, value);
        LLVMDeleteFunction(declared);
    }
    LLVMSetValueName2(value, symbol, strlen(symbol));
    free(symbol);
    if (!is_exported)
        LLVMSetLinkage(value, LLVMLinkOnceODRLinkage);
}

static void define_shared_memory(LLVMModuleRef module)
{
    LLVMValueRef function = LLVMGetNamedFunction(module, "__weft_shared");
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(module));
    for (LLVMValueRef call; function && (call = site_next_call(function));) {
        unsigned size = (unsigned)site_constant_or(LLVMGetOperand(call, 0), 0);
        char name[32];
        (void)snprintf(name, sizeof name, "shared.%u", size);
        LLVMValueRef variable = LLVMGetNamedGlobal(module, name);
        if (!variable) {
            LLVMTypeRef type = LLVMArrayType2(byte, size);
            variable = LLVMAddGlobalInAddressSpace(module, type, name, SPACE_LOCAL);
            LLVMSetInitializer(variable, LLVMGetUndef(type));
            LLVMSetAlignment(variable, sizeof(uint64_t));
        }
        LLVMReplaceAllUsesWith(call, variable);
        LLVMInstructionEraseFromParent(call);
    }
}

// What the race checker needs to know of a function's accesses once they are inlined, or 0.
static unsigned race_note_of(LLVMValueRef function, const char *file)
{
    if (strstr(file, "image") || strstr(file, "collective"))
        return NOTE_LIBRARY;
    return strstr(name_of(function), "copy_to_") ? NOTE_COPY : 0;
}

static void note_accesses(LLVMValueRef function, unsigned note)
{
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); note && block;
         block = LLVMGetNextBasicBlock(block))
        for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
            if (LLVMIsALoadInst(at) || LLVMIsAStoreInst(at))
                site_note_for_races(at, note);
}

int main(int count, char **arguments)
{
    if (count != 4) {
        (void)fputs("usage: weft-prepare LIBCLC INPUT OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = files_read_bitcode(context, arguments[2], false);
    opaque_lower(module);
    define_shared_memory(module);
    if (!expand_all(module) || !libclc_import(module, arguments[1]) ||
        LLVMVerifyModule(module, LLVMPrintMessageAction, NULL) || !optimise(module))
        return EXIT_FAILURE;
    const char *slash = strrchr(arguments[3], '/');
    const char *file = slash ? slash : arguments[3];
    for (LLVMValueRef value = LLVMGetFirstGlobal(module); value; value = LLVMGetNextGlobal(value))
        publish(value, file);
    for (LLVMValueRef value = LLVMGetFirstFunction(module); value;
         value = LLVMGetNextFunction(value)) {
        note_accesses(value, race_note_of(value, file));
        publish(value, file);
    }
    int status = LLVMWriteBitcodeToFile(module, arguments[3]) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    LLVMContextDispose(context);
    return status;
}
