// Needs the group function, in which one thread runs all of a group's work-items in the order of
// the code. Leaves plain loads and stores in place of atomics on local memory, which no other
// thread can see, and no fence within the group. An atomic through a pointer that may lead
// elsewhere keeps its lock.
//
//     atomic_inc(&bins[key]);
//     // becomes
//     bins[key] += 1;
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/atomics/passes.h"

static bool is_local(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == IR_LOCAL ||
           LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_root(pointer))) == IR_LOCAL;
}

static void relax(LLVMValueRef atomic)
{
    LLVMOpcode opcode = ir_opcode(atomic);
    if (opcode == LLVMLoad || opcode == LLVMStore) {
        LLVMSetAtomicSingleThread(atomic, false);
        LLVMSetOrdering(atomic, LLVMAtomicOrderingNotAtomic);
        return;
    }
    LLVMValueRef address = ir_address(atomic), operand = LLVMGetOperand(atomic, 1);
    unsigned alignment = LLVMGetAlignment(atomic);
    build_before(atomic);
    LLVMValueRef old = build_load(LLVMTypeOf(operand), address, alignment), result = old, updated;
    if (opcode == LLVMAtomicCmpXchg) {
        LLVMValueRef matches = build_compare(LLVMIntEQ, old, operand);
        updated = build_select(matches, LLVMGetOperand(atomic, 2), old);
        result = build_from_components(LLVMTypeOf(atomic), (LLVMValueRef[]){old, matches});
    } else {
        updated = build_update(LLVMGetAtomicRMWBinOp(atomic), old, operand);
    }
    if (updated) {
        build_store(updated, address, alignment);
        edit_replace(atomic, result);
    }
}

void pass_relax_local_atomics(struct kernel *kernel)
{
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, instruction, instructions)
            if (ir_opcode(instruction) == LLVMFence && LLVMIsAtomicSingleThread(instruction))
                LLVMInstructionEraseFromParent(instruction);
            else if (ir_is_atomic(instruction) && is_local(ir_address(instruction))) {
                relax(instruction);
                kernel_note(kernel, WEFT_OPT_LOCAL_ATOMICS);
            }
    }
}
