// Needs a simplified kernel. Leaves its short vectors split into components, so that each has its
// own shape and lanes can run across work-items, unless the kernel is estimated to be faster on
// whole vectors. A kernel with sub-group primitives is always split.
//
//     float2 sum = a + b;
//     // becomes
//     float sum_x = a_x + b_x, sum_y = a_y + b_y;
#include "compiler/cost/tile_plan.h"
#include "compiler/cost/tuning.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/scalar/passes.h"

static bool computes_with_vectors(LLVMValueRef function)
{
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (ir_is_vector(LLVMTypeOf(instruction)))
                return true;
    return false;
}

static void split(struct kernel *kernel, LLVMValueRef function)
{
    run_llvm(kernel, function, RUN_LLVM_SCALARISE ",early-cse,instsimplify,adce");
    run_llvm_canonicalise(kernel, function);
}

static double estimate(const struct kernel *kernel, LLVMValueRef function)
{
    return tile_plan_choose(kernel, cfg_build(function), (unsigned[3]){0}).cycles;
}

void pass_split_vectors(struct kernel *kernel)
{
    if ((!kernel->facts.optimise || kernel_is_scalar(kernel)) && !kernel->facts.sub_group_lanes)
        return;
    EACH_FUNCTION (function)
        if (function != kernel->function && !LLVMIsDeclaration(function))
            run_llvm_canonicalise(kernel, function);
    if (!computes_with_vectors(kernel->function))
        return;
    // A narrow forced width leaves room in a register for whole vectors.
    bool may_keep = !kernel->facts.sub_group_lanes && kernel_may(kernel, WEFT_OPT_WHOLE_VECTORS);
    if (may_keep && kernel->variant->width && kernel->variant->width <= 4) {
        kernel->keeps_vectors = true;
        kernel_note(kernel, WEFT_OPT_WHOLE_VECTORS);
        return;
    }
    if (kernel->variant->width || !may_keep) {
        split(kernel, kernel->function);
        return;
    }
    run_llvm_canonicalise(kernel, kernel->function);
    LLVMValueRef whole = kernel->function, apart = edit_copy_function(whole, "weft.item");
    LLVMSetLinkage(apart, LLVMExternalLinkage);
    split(kernel, apart);
    double apart_cycles = estimate(kernel, apart);
    kernel->keeps_vectors = true;

    kernel->keeps_vectors = estimate(kernel, whole) < tuning_get()->split_gain * apart_cycles;
    kernel->function = kernel->keeps_vectors ? whole : apart;
    LLVMDeleteFunction(kernel->keeps_vectors ? apart : whole);
    if (kernel->keeps_vectors)
        kernel_note(kernel, WEFT_OPT_WHOLE_VECTORS);
}
