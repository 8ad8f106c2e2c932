// Finds out whether work-items talk to each other between barriers, and tells LLVM which pointers
// overlap no other if they do not. LLVM sees one work-item, so it takes `noalias` memory for memory
// that nobody else changes.
//
// Needs the inlined item function, before any pass that moves accesses. Leaves the kernel's
// `has_ordered_memory`, `may_expect_lockstep` and `may_wait` set.
//
//     while (atomic_xchg(lock, 1));    // relaxed, in a loop that may wait
//     // becomes
//     while (atomic_exchange_explicit(lock, 1, memory_order_acq_rel));
#include "compiler/analysis/waiting.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/prepare/passes.h"

static bool is_shared_volatile(LLVMValueRef instruction)
{
    return ir_address(instruction) && !ir_is_atomic(instruction) && LLVMGetVolatile(instruction) &&
           ir_space(ir_address(instruction)) != IR_PRIVATE;
}

static bool orders_memory(LLVMValueRef instruction)
{
    if (ir_opcode(instruction) == LLVMFence)
        return true;
    if (!ir_address(instruction))
        return false;
    if (ir_opcode(instruction) == LLVMAtomicCmpXchg)
        return LLVMGetCmpXchgSuccessOrdering(instruction) > LLVMAtomicOrderingMonotonic ||
               LLVMGetCmpXchgFailureOrdering(instruction) > LLVMAtomicOrderingMonotonic;
    return LLVMGetOrdering(instruction) > LLVMAtomicOrderingMonotonic ||
           (is_shared_volatile(instruction) && ir_space(ir_address(instruction)) != IR_LOCAL);
}

static bool has_fence(LLVMValueRef function)
{
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (ir_opcode(instruction) == LLVMFence)
                return true;
    return false;
}

// The loops are easier to read once they are tidied, which must not touch the kernel yet.
static bool may_wait(struct kernel *kernel)
{
    if (!kernel->facts.optimise ||
        !(waiting_has_poll(kernel->function) || has_fence(kernel->function)))
        return false;
    LLVMValueRef copy = edit_copy_function(kernel->function, "weft.trial");
    run_llvm(kernel, copy, "sroa,early-cse," RUN_LLVM_COMBINE ",simplifycfg");
    run_llvm_canonicalise(kernel, copy);
    bool waits = waiting_is_possible(kernel, cfg_build(copy));
    LLVMDeleteFunction(copy);
    return waits;
}

// OpenCL C 1 has only relaxed atomics, and programs build locks from them with no fence.
static void acquire_and_release(LLVMValueRef atomic)
{
    LLVMOpcode opcode = ir_opcode(atomic);
    if (orders_memory(atomic))
        return;
    if (opcode == LLVMAtomicCmpXchg)
        LLVMSetCmpXchgSuccessOrdering(atomic, LLVMAtomicOrderingAcquireRelease);
    else
        LLVMSetOrdering(atomic, opcode == LLVMLoad    ? LLVMAtomicOrderingAcquire
                                : opcode == LLVMStore ? LLVMAtomicOrderingRelease
                                                      : LLVMAtomicOrderingAcquireRelease);
}

void pass_find_ordering(struct kernel *kernel)
{
    kernel->facts.may_wait = may_wait(kernel);
    EACH_FUNCTION (function)
        EACH_BLOCK (block, function)
            EACH_INSTRUCTION (instruction, block) {
                if (kernel->facts.may_wait && ir_is_atomic(instruction))
                    acquire_and_release(instruction);
                kernel->facts.has_ordered_memory |= orders_memory(instruction);
                kernel->facts.may_expect_lockstep |=
                    orders_memory(instruction) || is_shared_volatile(instruction);
            }
    // A barrier lets others change any memory that they can reach.
    for (unsigned i = 0; !kernel->facts.has_barriers && i < LLVMCountParams(kernel->function); i++)
        if (kernel_is_unaliased(kernel, i))
            ir_add_attribute(kernel->function, i + 1, "noalias", 0);
}
