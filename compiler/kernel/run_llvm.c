// pass_simplify needs an inlined kernel, and leaves it optimised as scalar code. pass_clean_up
// needs the group function, and leaves the module ready for code generation.
#include "compiler/kernel/run_llvm.h"

#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/passes.h"
#include "compiler/target/target.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#define COMBINE RUN_LLVM_COMBINE
#define HOIST "loop-mssa(licm<allowspeculation>)"

// InstCombine merges a masked load into a select on the same mask, and makes the load again where
// the select is, even past a store to that memory. It does not look through a freeze.
static void pin_masked_loads(void)
{
    static const char name[] = "llvm.masked.load";
    unsigned id = LLVMLookupIntrinsicID(name, sizeof name - 1);
    EACH_FUNCTION (function) {
        if (LLVMGetIntrinsicID(function) != id)
            continue;
        struct list loads = ir_users(function);
        LIST_EACH (LLVMValueRef, load, loads) {
            struct list users = ir_users(load);
            if (users.count == 1 && ir_opcode(users.items[0]) == LLVMFreeze)
                continue;
            build_after(load);
            LLVMValueRef pinned = LLVMBuildFreeze(ir.builder, load, "");
            LLVMReplaceAllUsesWith(load, pinned);
            LLVMSetOperand(pinned, 0, load);
        }
    }
}

void run_llvm(struct kernel *kernel, LLVMValueRef function, const char *passes)
{
    if (strstr(passes, "instcombine"))
        pin_masked_loads();
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMTargetMachineRef machine = target_get()->machine;
    LLVMErrorRef error = function ? LLVMRunPassesOnFunction(function, passes, machine, options)
                                  : LLVMRunPasses(ir.module, passes, machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) {
        char *message = LLVMGetErrorMessage(error);
        kernel->error = scratch_format("%s", message);
        LLVMDisposeErrorMessage(message);
    }
}

// LLVM writes `or` for an addition with no carries. Lanes that are off may have carries.
static void spell_out_additions(LLVMValueRef function)
{
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        if (ir_opcode(instruction) != LLVMOr || !LLVMGetIsDisjoint(instruction))
            continue;
        build_before(instruction);
        LLVMValueRef sum = LLVMBuildNUWAdd(ir.builder, LLVMGetOperand(instruction, 0),
                                           LLVMGetOperand(instruction, 1), "");
        if (LLVMIsAInstruction(sum))
            LLVMSetNSW(sum, true);
        edit_replace(instruction, sum);
    }
}

void run_llvm_canonicalise(struct kernel *kernel, LLVMValueRef function)
{
    // LLVM's fix-irreducible loses phi inputs where one block branches to two entries of a loop.
    const char *reduce = cfg_is_reducible(function) ? "" : "break-crit-edges,fix-irreducible,";
    run_llvm(kernel, function,
             scratch_format("lower-switch,unreachableblockelim,%sloop-simplify,lcssa", reduce));
    spell_out_additions(function);
}

void run_llvm_tidy(struct kernel *kernel, LLVMValueRef function)
{
    if (kernel->optimise)
        run_llvm(kernel, function, "sroa,early-cse<memssa>," COMBINE ",simplifycfg," HOIST ",adce");
    run_llvm_canonicalise(kernel, function);
}

// Nothing here threads jumps or unswitches: copies of a divergent path would all have to run. Nor
// does GVN compute a value on each side of a branch, since the phi that joins them has no stride.
// SCCP proves that counters do not wrap, which the source no longer says.
void pass_simplify(struct kernel *kernel)
{
    if (!kernel->optimise)
        return;
    // A tree of barriers gains most from unrolling, since its strides become constants.
    const char *threshold =
        kernel->has_barriers ? "-unroll-threshold-default=200" : "-unroll-threshold-default=150";
    LLVMParseCommandLineOptions(2, (const char *[]){"weftc", threshold}, "");
    // Bounds checks make loops look larger, and get twice the threshold for unrolling. Copies of a
    // barrier would multiply the regions.
    const char *unroll = kernel->bounds && !kernel->has_barriers
                             ? ",loop-unroll<O3;no-partial;no-peeling;no-runtime;no-"
                               "upperbound>,instsimplify,loop(loop-unroll-full)"
                             : "";
    run_llvm(kernel, NULL,
             scratch_format(
                 "function(" COMBINE ",simplifycfg,sccp,"
                 "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),"
                 "simplifycfg,loop(loop-deletion,loop-unroll-full)%s,sroa,gvn<no-pre>," COMBINE
                 ",dse,"
                 "simplifycfg<hoist-common-insts>,adce),globaldce",
                 unroll));
}

void pass_clean_up(struct kernel *kernel)
{
    if (!kernel->debug)
        LLVMStripModuleDebugInfo(ir.module);
    EACH_FUNCTION (function)
        if (!LLVMIsDeclaration(function))
            target_prepare_function(function);
    if (!kernel->optimise) {
        run_llvm(kernel, NULL, "always-inline,globaldce");
        return;
    }
    run_llvm(kernel, NULL,
             "always-inline,globaldce,deadargelim,"
             "function(sroa<preserve-cfg>,adce,early-cse<memssa>,simplifycfg," COMBINE
             ",jump-threading," HOIST ")");
    // These take a sixth of the time for a few percent, which only a hot kernel repays.
    if (kernel_is_hot(kernel))
        run_llvm(kernel, NULL,
                 "function(loop(indvars,loop-deletion),early-cse<memssa>," COMBINE ")");
    run_llvm(kernel, NULL, "function(early-cse,simplifycfg<no-keep-loops>,div-rem-pairs)");
}
