// Needs an inlined kernel. Inlines each call to a SPECIALISED built-in whose key, an
// image's format or a sampler, is a constant. LLVM copies only the blocks that the constant can
// reach, so a read costs the compiler no more than its own format's code. Calls with an unknown key
// stay.
//
//     read_imagef(image, sampler, at)    // of CL_R and CL_FLOAT, at the nearest pixel
//     // becomes
//     (float4)(pixels[clamp(at.y) * pitch + clamp(at.x)], 0, 0, 1)
#include "compiler/passes/prepare/image_formats.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/prepare/image_coordinates.h"
#include "compiler/passes/prepare/passes.h"

#include <string.h>

#define PREFIX SITE_LIBRARY_PREFIX "specialised_"

bool image_formats_is_candidate(LLVMValueRef function)
{
    return !strncmp(ir_name(function), PREFIX, strlen(PREFIX));
}

static bool is_plain_function(LLVMValueRef call)
{
    return !image_formats_is_candidate(ir_callee(call));
}

static bool has_known_key(LLVMValueRef call)
{
    return !is_plain_function(call) && LLVMIsAConstantInt(LLVMGetOperand(call, 0));
}

static bool has_no_key(LLVMValueRef call)
{
    return !is_plain_function(call) && !ir_is_integer(LLVMTypeOf(LLVMGetOperand(call, 0)));
}

// Returns whether it marked a call that had no mark yet.
static bool mark_for_inlining(LLVMValueRef function, bool (*is_wanted)(LLVMValueRef call))
{
    LLVMAttributeRef mark = ir_attribute("alwaysinline", 0);
    bool found = false;
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, call, instructions) {
        if (!ir_callee(call) || LLVMIsDeclaration(ir_callee(call)) || !is_wanted(call) ||
            LLVMGetCallSiteEnumAttribute(call, IR_FUNCTION, LLVMGetEnumAttributeKind(mark)))
            continue;
        LLVMAddCallSiteAttribute(call, IR_FUNCTION, mark);
        found = true;
    }
    return found;
}

void pass_specialise_images(struct kernel *kernel)
{
    struct list candidates = {0};
    EACH_FUNCTION (function)
        if (image_formats_is_candidate(function))
            list_add(&candidates, function);
    if (!candidates.count)
        return;
    // What the candidates call is folded into them first, once for all their uses.
    LIST_EACH (LLVMValueRef, function, candidates)
        mark_for_inlining(function, is_plain_function);
    run_llvm(kernel, NULL, "always-inline");
    run_llvm(kernel, kernel->function, "sroa,early-cse");
    while (mark_for_inlining(kernel->function, has_known_key))
        run_llvm(kernel, NULL, "always-inline");
    image_coordinates_fold(kernel->function);
    EACH_FUNCTION (function)
        mark_for_inlining(function, has_no_key);
    run_llvm(kernel, NULL, "always-inline,globaldce");
}
