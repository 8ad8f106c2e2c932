// Needs the group function. Leaves it with its regions inlined, its variables in SSA form, and what
// is the same for every tile out of the work-item loops.
//
//     for (x = 0; x < end; x += 16) store(out + x, splat(k * 2));
//     // becomes
//     v = splat(k * 2); for (x = 0; x < end; x += 16) store(out + x, v);
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/finish/passes.h"
#include "compiler/target/target.h"

#include <llvm-c/DebugInfo.h>

void pass_clean_up(struct kernel *kernel)
{
    if (!kernel->facts.debug)
        LLVMStripModuleDebugInfo(ir.module);
    EACH_FUNCTION (function)
        if (!LLVMIsDeclaration(function))
            target_prepare_function(function);
    if (!kernel->facts.optimise) {
        run_llvm(kernel, NULL, "always-inline,globaldce");
        return;
    }
    run_llvm(kernel, NULL,
             "always-inline,globaldce,deadargelim,"
             "function(sroa<preserve-cfg>,adce,early-cse<memssa>,simplifycfg," RUN_LLVM_COMBINE
             ",jump-threading," RUN_LLVM_HOIST ")");
    // These take a sixth of the time for a few percent, which only a hot kernel repays.
    if (kernel_is_hot(kernel))
        run_llvm(kernel, NULL,
                 "function(loop(indvars,loop-deletion),early-cse<memssa>," RUN_LLVM_COMBINE ")");
    run_llvm(kernel, NULL, "function(early-cse,simplifycfg<no-keep-loops>,div-rem-pairs)");
}
