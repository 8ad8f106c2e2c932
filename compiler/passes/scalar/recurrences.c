// A recurrence waits in each iteration for a store to reach a load. The value can stay in a
// register, and the store alone is then free to move whole blocks.
//
// Needs the simplified item function. A plain load in a loop's header qualifies if just one write
// of the loop may touch its memory, and that is a plain store which every iteration makes, to what
// the next one loads. Leaves the first load before the loop, and a phi in its place.
//
//     for (j = 1; j < n; j++) a[j] += a[j - 1];
//     // becomes
//     for (j = 1, last = a[0]; j < n; j++) a[j] = last += a[j];
#include "compiler/analysis/affine.h"
#include "compiler/analysis/alias.h"
#include "compiler/analysis/induction.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/scalar/passes.h"

enum { MAX_WRITES = 64 }; // in a loop

static bool is_plain(LLVMValueRef access, LLVMOpcode opcode)
{
    return ir_opcode(access) == opcode && !ir_is_atomic(access) && !LLVMGetVolatile(access);
}

static struct list writes_in(const struct cfg *cfg, const struct cfg_loop *loop)
{
    struct list writes = {0};
    for (unsigned i = loop->header->index; i <= loop->latch->index; i++)
        EACH_INSTRUCTION (instruction, ((const struct cfg_block *)cfg->blocks.items[i])->block)
            if (ir_has_effects(instruction))
                list_add(&writes, instruction);
    return writes;
}

// NULL unless just one of the writes may touch what the load reads.
static LLVMValueRef only_writer(const struct list *writes, LLVMValueRef load)
{
    LLVMValueRef writer = NULL;
    LIST_EACH (LLVMValueRef, write, *writes) {
        if (!alias_is_possible(load, write, true))
            continue;
        if (writer)
            return NULL;
        writer = write;
    }
    return writer;
}

// Whether each iteration stores just what the next one loads.
static bool feeds(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef store,
                  LLVMValueRef load)
{
    const struct cfg_block *block = cfg_block_of(cfg, store);
    struct affine stored, loaded;
    int64_t step, size = (int64_t)ir_size(LLVMTypeOf(load));
    return is_plain(store, LLVMStore) && ir_access_type(store) == LLVMTypeOf(load) &&
           block->loop == loop && cfg_dominates(block, loop->latch) &&
           affine_low_32(ir_address(store), &stored) && affine_low_32(ir_address(load), &loaded) &&
           affine_same_terms(&stored, &loaded) &&
           induction_constant_step(cfg, loop, ir_address(load), &step) &&
           (uint32_t)stored.constant - (uint32_t)loaded.constant == (uint32_t)step &&
           ((int32_t)step >= size || (int32_t)step <= -size);
}

static LLVMValueRef in_first_iteration(const struct cfg *cfg, const struct cfg_loop *loop,
                                       LLVMValueRef value)
{
    if (cfg_is_invariant(cfg, loop, value))
        return value;
    if (LLVMIsAPHINode(value))
        return cfg_initial_value(loop, value);
    LLVMValueRef operands[ir_operand_count(value)];
    for (unsigned i = 0; i < ir_operand_count(value); i++)
        operands[i] = in_first_iteration(cfg, loop, LLVMGetOperand(value, i));
    return build_copy(value, operands);
}

static void carry(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef store,
                  LLVMValueRef load)
{
    LLVMBasicBlockRef sources[] = {loop->header->dominator->block, loop->latch->block};
    build_before(LLVMGetBasicBlockTerminator(sources[0]));
    build_locate(load);
    LLVMValueRef values[] = {in_first_iteration(cfg, loop, load), LLVMGetOperand(store, 0)};
    build_before(LLVMGetFirstInstruction(loop->header->block));
    LLVMValueRef phi = LLVMBuildPhi(ir.builder, LLVMTypeOf(load), "");
    LLVMAddIncoming(phi, values, sources, 2);
    edit_replace(load, phi);
}

// Only a load in the header is sure to run once the loop is entered.
static void carry_in_loop(const struct kernel *kernel, const struct cfg *cfg,
                          const struct cfg_loop *loop)
{
    struct list writes = writes_in(cfg, loop), loads = {0};
    if (writes.count > MAX_WRITES)
        return;
    EACH_INSTRUCTION (instruction, loop->header->block)
        if (is_plain(instruction, LLVMLoad))
            list_add(&loads, instruction);
    LIST_EACH (LLVMValueRef, load, loads) {
        LLVMValueRef store = only_writer(&writes, load);
        if (store && feeds(cfg, loop, store, load)) {
            carry(cfg, loop, store, load);
            kernel_note(kernel, WEFT_OPT_RECURRENCES);
        }
    }
}

void pass_carry_recurrences(struct kernel *kernel)
{
    if (!kernel_assumes(kernel, WEFT_ASSUME_SMALL))
        return;
    run_llvm_canonicalise(kernel, kernel->function);
    const struct cfg *cfg = cfg_build(kernel->function);
    LIST_EACH (const struct cfg_loop *, loop, cfg->loops)
        carry_in_loop(kernel, cfg, loop);
}
