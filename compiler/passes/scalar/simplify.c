// Needs an inlined kernel. Leaves it optimised by LLVM as scalar code for one work-item.
//
//     for (i = 0; i < 2; i++) sum += a[x * 4 + i];
//     // becomes
//     sum += a[x << 2]; sum += a[(x << 2) + 1];
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/scalar/passes.h"

#include <llvm-c/Support.h>

// Nothing here threads jumps or unswitches: copies of a divergent path would all have to run. Nor
// does GVN compute a value on each side of a branch, since the phi that joins them has no stride.
// SCCP proves that counters do not wrap, which the source no longer says.
void pass_simplify(struct kernel *kernel)
{
    // A tree of barriers gains most from unrolling, since its strides become constants.
    const char *threshold = kernel->facts.has_barriers ? "-unroll-threshold-default=200"
                                                       : "-unroll-threshold-default=150";
    LLVMParseCommandLineOptions(2, (const char *[]){"weftc", threshold}, "");
    // Bounds checks make loops look larger, and get twice the threshold for unrolling. Copies of a
    // barrier would multiply the regions.
    const char *unroll = kernel->facts.has_checks && !kernel->facts.has_barriers
                             ? ",loop-unroll<O3;no-partial;no-peeling;no-runtime;no-"
                               "upperbound>,instsimplify,loop(loop-unroll-full)"
                             : "";
    run_llvm(
        kernel, NULL,
        scratch_format(
            "function(" RUN_LLVM_COMBINE ",simplifycfg,sccp,"
            "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),"
            "simplifycfg,loop(loop-deletion,loop-unroll-full)%s,sroa,gvn<no-pre>," RUN_LLVM_COMBINE
            ",dse,"
            "simplifycfg<hoist-common-insts>,adce),globaldce",
            unroll));
}
