// A minimum, a maximum or a set of flags soon stops changing, and an update that changes nothing
// need not lock its cache line or take it from other cores.
//
// Needs the group function of a kernel that orders no memory: after a fence, even a write of the
// same value publishes what came before it. Leaves each relaxed atomic of those kinds under a test.
//
//     atomic_min(p, x);
//     // becomes
//     if (x < atomic_load(p)) atomic_min(p, x);
#include "compiler/analysis/access_kinds.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/atomics/passes.h"

static bool settles(LLVMValueRef instruction)
{
    if (!access_is_associative(instruction) ||
        LLVMGetOrdering(instruction) != LLVMAtomicOrderingMonotonic)
        return false;
    LLVMAtomicRMWBinOp combining = access_combining(LLVMGetAtomicRMWBinOp(instruction));
    return combining != LLVMAtomicRMWBinOpAdd && combining != LLVMAtomicRMWBinOpXor;
}

static void guard(LLVMValueRef update)
{
    LLVMValueRef address = ir_address(update), operand = LLVMGetOperand(update, 1);
    edit_split_before(update);
    LLVMValueRef result = build_variable(LLVMTypeOf(update));
    LLVMValueRef seen = build_load(LLVMTypeOf(update), address, LLVMGetAlignment(update));
    LLVMSetOrdering(seen, LLVMAtomicOrderingMonotonic);
    build_write(result, seen);
    LLVMValueRef updated = build_update(LLVMGetAtomicRMWBinOp(update), seen, operand);
    LLVMValueRef changes = LLVMBuildFreeze(ir.builder, build_compare(LLVMIntNE, updated, seen), "");
    struct build_choice choice = build_if(changes, BUILD_EVEN);
    build_write(result, build_copy(update, (LLVMValueRef[]){address, operand}));
    build_end_if(&choice);
    LLVMValueRef old = build_read(result);
    LLVMBuildBr(ir.builder, LLVMGetInstructionParent(update));
    edit_replace(update, old);
}

void pass_test_atomics_first(struct kernel *kernel)
{
    if (kernel->facts.has_ordered_memory)
        return;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, instruction, instructions)
            if (settles(instruction)) {
                guard(instruction);
                kernel_note(kernel, WEFT_OPT_TEST_FIRST);
            }
    }
}
