#include "compiler/passes/checks/wide_indices.h"

#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/passes/checks/accesses.h"
#include "compiler/passes/checks/objects.h"

// It starts from a natural number, and goes up by one only after it was found below another.
static bool is_natural_counter(const struct cfg *cfg, const struct cfg_loop *loop,
                               LLVMValueRef value)
{
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(loop->header->block);
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != loop->header->block ||
        LLVMCountIncoming(value) != 2 || ir_opcode(branch) != LLVMBr || !LLVMIsConditional(branch))
        return false;
    LLVMValueRef next = ir_incoming(value, loop->latch->block), test = LLVMGetCondition(branch);
    int64_t first, step;
    return ir_constant(cfg_initial_value(loop, value), &first) && first >= 0 &&
           ir_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == value &&
           ir_constant(LLVMGetOperand(next, 1), &step) && step == 1 &&
           ir_opcode(test) == LLVMICmp && LLVMGetICmpPredicate(test) == LLVMIntSLT &&
           LLVMGetOperand(test, 0) == value &&
           !cfg_loop_has(loop, cfg_find(cfg, LLVMGetSuccessor(branch, 1)));
}

// The 32-bit sum in `argument[sum]`, or NULL.
static LLVMValueRef sum_of(const struct kernel *kernel, LLVMValueRef address)
{
    if (ir_opcode(address) != LLVMGetElementPtr || ir_operand_count(address) != 2)
        return NULL;
    LLVMValueRef root = LLVMGetOperand(address, 0), index = LLVMGetOperand(address, 1);
    uint64_t scale = ir_size(LLVMGetGEPSourceElementType(address));
    if (!LLVMIsAArgument(root) || !objects_is_argument(kernel, kernel_parameter_index(root)) ||
        ir_opcode(index) != LLVMSExt || !scale || scale > INT32_MAX)
        return NULL;
    LLVMValueRef sum = LLVMGetOperand(index, 0);
    return ir_opcode(sum) == LLVMAdd && LLVMTypeOf(sum) == ir.i32 ? sum : NULL;
}

// Worth it only while the row stays the same, which LLVM has not yet made plain by hoisting it.
static bool is_fixed_in(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                        unsigned depth)
{
    if (cfg_is_invariant(cfg, loop, value))
        return true;
    for (unsigned i = 0; depth && ir_is_arithmetic(value) && i < ir_operand_count(value); i++)
        if (!is_fixed_in(cfg, loop, LLVMGetOperand(value, i), depth - 1))
            return false;
    return depth && ir_is_arithmetic(value);
}

// Other users of the address keep the old one, since they may run where this access does not.
static void split(const struct kernel *kernel, const struct cfg *cfg,
                  const struct memory_access *access)
{
    enum { MAX_DEPTH = 4 };
    const struct cfg_loop *loop = cfg_block_of(cfg, access->instruction)->loop;
    LLVMValueRef sum = loop ? sum_of(kernel, access->address) : NULL;
    for (unsigned side = 0; sum && side < 2; side++) {
        LLVMValueRef counter = LLVMGetOperand(sum, side), row = LLVMGetOperand(sum, !side);
        if (!is_natural_counter(cfg, loop, counter) || !is_fixed_in(cfg, loop, row, MAX_DEPTH))
            continue;
        kernel_note(kernel, WEFT_OPT_WIDE_INDICES);
        build_before(access->instruction);
        LLVMValueRef index = build_binary(LLVMAdd, build_resize(row, ir.i64, true),
                                          build_resize(counter, ir.i64, true));
        LLVMValueRef operands[] = {LLVMGetOperand(access->address, 0), index};
        LLVMSetOperand(access->instruction, LLVMIsAStoreInst(access->instruction) ? 1 : 0,
                       build_copy(access->address, operands));
        return;
    }
}

void wide_indices_split(const struct kernel *kernel, const struct list *accesses)
{
    if (!kernel->facts.optimise || !kernel_may(kernel, WEFT_OPT_WIDE_INDICES) ||
        !kernel_assumes(kernel, WEFT_ASSUME_AT_START) || !cfg_is_reducible(kernel->function))
        return;
    const struct cfg *cfg = cfg_build(kernel->function);
    LIST_EACH (const struct memory_access *, access, *accesses)
        if (access->is_claimed && ir_address(access->instruction))
            split(kernel, cfg, access);
}
