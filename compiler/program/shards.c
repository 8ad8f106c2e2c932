#include "compiler/program/shards.h"

#include "compiler/program/names.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>

// How many parts one cut makes. Each part costs a look at the whole.
#define PARTS_EACH_CUT 8

void shards_prepare(LLVMModuleRef module)
{
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function))
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, names_is_kernel(function) ? LLVMLinkOnceODRLinkage
                                                               : LLVMInternalLinkage);
    LLVMValueRef next;
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = next) {
        next = LLVMGetNextGlobal(global);
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage) // llvm.used and annotations
            LLVMDeleteGlobal(global);
        else if (!LLVMIsDeclaration(global) && LLVMGetLinkage(global) != LLVMPrivateLinkage)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    }
}

LLVMModuleRef shards_extract(LLVMContextRef context, struct bytes bitcode,
                             const char *const *kernels, size_t count)
{
    LLVMModuleRef whole;
    LLVMMemoryBufferRef buffer =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "program", false);
    if (LLVMGetBitcodeModuleInContext2(context, buffer, &whole))
        return NULL;
    size_t length;
    const char *source_name = LLVMGetSourceFileName(whole, &length);
    LLVMModuleRef part = LLVMModuleCreateWithNameInContext("program", context);
    LLVMSetSourceFileName(part, source_name, length);
    bool complete = true;
    for (size_t i = 0; complete && i < count; i++) {
        LLVMValueRef kernel = LLVMGetNamedFunction(whole, kernels[i]);
        complete = kernel && names_is_kernel(kernel);
        if (complete)
            LLVMSetLinkage(kernel, LLVMExternalLinkage);
    }
    if (!LLVMLinkModules2(part, whole) && complete)
        return part;
    LLVMDisposeModule(part);
    return NULL;
}

static bool cut_part(struct bytes bitcode, const char *const *kernels, size_t count,
                     struct wire_writer *shards)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef part = shards_extract(context, bitcode, kernels, count);
    LLVMMemoryBufferRef buffer = NULL;
    if (part) {
        shards_prepare(part);
        buffer = LLVMWriteBitcodeToMemoryBuffer(part);
    }
    LLVMContextDispose(context);
    if (!buffer)
        return false;
    bool cut = shards_cut(shards_bytes(buffer), kernels, count, shards);
    LLVMDisposeMemoryBuffer(buffer);
    return cut;
}

bool shards_cut(struct bytes bitcode, const char *const *kernels, size_t count,
                struct wire_writer *shards)
{
    if (count <= SHARDS_KERNELS_EACH) {
        wire_put_bytes(shards, bitcode);
        return true;
    }
    size_t each = SHARDS_KERNELS_EACH;
    while (each * PARTS_EACH_CUT < count)
        each *= PARTS_EACH_CUT;
    for (size_t first = 0; first < count; first += each)
        if (!cut_part(bitcode, kernels + first, count - first < each ? count - first : each,
                      shards))
            return false;
    return true;
}
