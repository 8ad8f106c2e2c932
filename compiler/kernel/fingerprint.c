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

static struct digest with_arguments(struct digest digest, const struct kernel *kernel)
{
    for (unsigned i = 0; i < kernel->info->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->info->arguments[i];
        uint32_t facts[] = {argument->kind, argument->offset, argument->size, argument->access,
                            kernel->is_own_object[i]};
        digest = digest_extend(digest, facts, sizeof facts);
    }
    return digest;
}

// Covers all that later passes may read beside the IR.
struct digest fingerprint_take(struct kernel *kernel)
{
    forget_source();
    const struct weft_kernel_info *info = kernel->info;
    uint32_t facts[] = {info->argument_block_size,  info->required_sub_group_size,
                        info->uses_groups,          info->uses_sub_groups,
                        kernel->optimise,           kernel->has_barriers,
                        kernel->has_ordered_memory, kernel->may_expect_lockstep,
                        kernel->merged[0],          kernel->merged[1],
                        kernel->merged[2],          kernel->coarsening,
                        kernel->sub_group_lanes,    kernel->is_linearised,
                        kernel->may_wait,           kernel->flushes_denormals};
    struct digest digest = digest_extend(digest_of_module(), facts, sizeof facts);
    digest = digest_extend(digest, kernel->variant, sizeof *kernel->variant);
    return digest_extend(with_arguments(digest, kernel), info->name, strlen(info->name));
}
