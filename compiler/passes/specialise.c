// Needs an inlined kernel. Inlines each call to a SPECIALISED built-in whose first argument, an
// image's format or a sampler, is a constant. LLVM copies only the blocks that the constant can
// reach, so a read costs the compiler no more than its own format's code. The other calls stay.
#include "compiler/passes/specialise.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/passes/llvm_passes.h"
#include "compiler/passes/passes.h"

#include <string.h>

#define PREFIX SITE_LIBRARY_PREFIX "specialised_"

bool specialise_is_candidate(LLVMValueRef function)
{
    return !strncmp(ir_name(function), PREFIX, strlen(PREFIX));
}

// What the candidates call is folded into them first, once for all their uses.
static bool prepare_candidates(void)
{
    bool found = false;
    EACH_FUNCTION (function) {
        if (!specialise_is_candidate(function))
            continue;
        found = true;
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, instruction, instructions) {
            LLVMValueRef callee = ir_callee(instruction);
            if (callee && !LLVMIsDeclaration(callee) && !specialise_is_candidate(callee))
                LLVMAddCallSiteAttribute(instruction, IR_FUNCTION, ir_attribute("alwaysinline", 0));
        }
    }
    return found;
}

static bool mark_known_calls(LLVMValueRef function)
{
    bool found = false;
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        LLVMValueRef callee = ir_callee(instruction);
        if (!callee || !specialise_is_candidate(callee) ||
            !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) ||
            LLVMGetCallSiteEnumAttribute(instruction, IR_FUNCTION,
                                         LLVMGetEnumAttributeKind(ir_attribute("alwaysinline", 0))))
            continue;
        LLVMAddCallSiteAttribute(instruction, IR_FUNCTION, ir_attribute("alwaysinline", 0));
        found = true;
    }
    return found;
}

void pass_specialise(struct item_kernel *kernel)
{
    if (!kernel->optimise || !prepare_candidates())
        return;
    llvm_passes_run(kernel, NULL, "always-inline");
    llvm_passes_run(kernel, kernel->function, "sroa,early-cse");
    while (mark_known_calls(kernel->function))
        llvm_passes_run(kernel, NULL, "always-inline,globaldce");
}
