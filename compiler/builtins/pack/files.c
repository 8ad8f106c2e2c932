#include "compiler/builtins/pack/files.h"

#include <err.h>
#include <llvm-c/BitReader.h>
#include <stdlib.h>

LLVMModuleRef files_read_bitcode(LLVMContextRef context, const char *path, bool is_lazy)
{
    LLVMMemoryBufferRef bitcode = NULL;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message))
        errx(EXIT_FAILURE, "%s: %s", path, message);
    LLVMModuleRef module = NULL;
    if (is_lazy ? LLVMGetBitcodeModuleInContext2(context, bitcode, &module)
                : LLVMParseBitcodeInContext2(context, bitcode, &module))
        errx(EXIT_FAILURE, "%s: not bitcode", path);
    if (!is_lazy)
        LLVMDisposeMemoryBuffer(bitcode);
    return module;
}
