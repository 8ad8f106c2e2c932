#include "compiler/kernel/run_llvm.h"

#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/edit.h"
#include "compiler/target/target.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

// InstCombine merges a masked load into a select on the same mask, and makes the load again where
// the select is, even past a store to that memory (llvm-project issue 215453). It does not look
// through a freeze.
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
    // Once critical edges are split, none does.
    const char *reduce = cfg_is_reducible(function) ? "" : "break-crit-edges,fix-irreducible,";
    run_llvm(kernel, function,
             scratch_format("lower-switch,unreachableblockelim,%sloop-simplify,lcssa", reduce));
    spell_out_additions(function);
}

void run_llvm_tidy(struct kernel *kernel, LLVMValueRef function)
{
    if (kernel->facts.optimise)
        run_llvm(kernel, function,
                 "sroa,early-cse<memssa>," RUN_LLVM_COMBINE ",simplifycfg," RUN_LLVM_HOIST ",adce");
    run_llvm_canonicalise(kernel, function);
}

void run_llvm_tidy_unless_arrays(struct kernel *kernel)
{
    EACH_INSTRUCTION (instruction, LLVMGetEntryBasicBlock(kernel->function))
        if (LLVMIsAAllocaInst(instruction))
            return;
    run_llvm_tidy(kernel, kernel->function);
}
