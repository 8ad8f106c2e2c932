#include "compiler/kernel/fingerprint.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static void forget_source(void)
{
    LLVMStripModuleDebugInfo(ir.module);
    LLVMSetSourceFileName(ir.module, "", 0);
    EACH_FUNCTION (function) {
        for (unsigned i = 0; i < LLVMCountParams(function); i++)
            LLVMSetValueName2(LLVMGetParam(function, i), "", 0);
        EACH_BLOCK (block, function) {
            LLVMSetValueName2(LLVMBasicBlockAsValue(block), "", 0);
            EACH_INSTRUCTION (instruction, block)
                LLVMSetValueName2(instruction, "", 0);
        }
    }
}

// Text, since bitcode also lists whatever metadata kinds and scopes the context has ever met.
static struct digest digest_of_module(void)
{
    char *text = LLVMPrintModuleToString(ir.module);
    struct digest digest = digest_of((struct bytes){text, strlen(text)});
    LLVMDisposeMessage(text);
    return digest;
}

void fingerprint_seal(struct kernel *kernel)
{
    struct kernel sealed = {.name = kernel->name,
                            .variant = kernel->variant,
                            .arguments = kernel->arguments,
                            .report = kernel->report,
                            .applied = kernel->applied,
                            .bounds = kernel->bounds,
                            .debugging = kernel->debugging};
    memcpy(&sealed.facts, &kernel->facts, sizeof sealed.facts); // with its padding
    kernel_adopt(&sealed, kernel->function);
    memcpy(kernel, &sealed, sizeof sealed);
}

bool fingerprint_take(const struct kernel *kernel, struct digest *digest)
{
    assert(!kernel->info);
    if (kernel->bounds || kernel->debugging)
        return false;
    forget_source();
    *digest = digest_extend(digest_of_module(), &kernel->facts, sizeof kernel->facts);
    *digest = digest_extend(*digest, kernel->variant, sizeof *kernel->variant);
    *digest = digest_extend(*digest, kernel->arguments,
                            kernel->facts.argument_count * sizeof *kernel->arguments);
    *digest = digest_extend(*digest, kernel->applied, sizeof *kernel->applied);
    *digest = digest_extend(*digest, kernel->name, strlen(kernel->name));
    return true;
}
