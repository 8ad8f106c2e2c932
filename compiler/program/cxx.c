#include "compiler/program/cxx.h"

#include "compiler/abi/protocol.h"
#include "compiler/ir/scratch.h"
#include "compiler/program/names.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

struct constructor {
    uint64_t priority;
    unsigned position;
    LLVMValueRef function;
};

void cxx_drop_hints(LLVMModuleRef module)
{
    static const char *const hints[] = {"llvm.invariant.start", NULL};
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        LLVMSetComdat(function, NULL);
        while (names_start(function, hints) && LLVMGetFirstUse(function))
            LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(function)));
    }
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
         global = LLVMGetNextGlobal(global))
        LLVMSetComdat(global, NULL);
}

static int compare_constructors(const void *left, const void *right)
{
    const struct constructor *one = left, *other = right;
    if (one->priority != other->priority)
        return one->priority < other->priority ? -1 : 1;
    return one->position < other->position ? -1 : 1;
}

// The passes place what they inline within the kernel's own debug information.
static LLVMMetadataRef describe(LLVMModuleRef module, LLVMValueRef kernel)
{
    static const char name[] = WEFT_CONSTRUCTOR_KERNEL;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, name, sizeof name - 1, "", 0);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageOpenCL, file, "", 0, true, "", 0,
                                   0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "",
                                   0, "", 0);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);
    LLVMMetadataRef subprogram =
        LLVMDIBuilderCreateFunction(builder, file, name, sizeof name - 1, "", 0, file, 0, type,
                                    false, true, 0, LLVMDIFlagArtificial, true);
    LLVMSetSubprogram(kernel, subprogram);
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    return LLVMDIBuilderCreateDebugLocation(LLVMGetModuleContext(module), 0, 0, subprogram, NULL);
}

bool cxx_add_constructor_kernel(LLVMModuleRef module)
{
    LLVMValueRef list = LLVMGetNamedGlobal(module, "llvm.global_ctors");
    if (!list)
        return false;
    LLVMValueRef entries = LLVMGetInitializer(list);
    unsigned count = (unsigned)LLVMGetNumOperands(entries);
    struct constructor *constructors = SCRATCH_NEW(struct constructor, count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef entry = LLVMGetOperand(entries, i);
        constructors[i] = (struct constructor){LLVMConstIntGetZExtValue(LLVMGetOperand(entry, 0)),
                                               i, LLVMGetOperand(entry, 1)};
    }
    qsort(constructors, count, sizeof *constructors, compare_constructors);

    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    LLVMValueRef kernel = LLVMAddFunction(module, WEFT_CONSTRUCTOR_KERNEL, type);
    LLVMSetFunctionCallConv(kernel, LLVMSPIRKERNELCallConv);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, kernel, ""));
    LLVMSetCurrentDebugLocation2(builder, describe(module, kernel));
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef function = constructors[i].function;
        // Clang marks the function that constructs a whole file's objects as a kernel.
        LLVMSetFunctionCallConv(function, LLVMSPIRFUNCCallConv);
        LLVMSetInstructionCallConv(LLVMBuildCall2(builder, type, function, NULL, 0, ""),
                                   LLVMSPIRFUNCCallConv);
    }
    LLVMBuildRetVoid(builder);
    LLVMDisposeBuilder(builder);
    LLVMDeleteGlobal(list);
    return true;
}
