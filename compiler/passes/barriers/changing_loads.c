// In a program without races, memory changes between two work-items' loads in two ways:
// - Atomics, volatile accesses and fences allow it.
// - In `if (lid == 0) carry = s[0]; s[lid] = x;` only one work-item reads, but LLVM makes the load
//   for all and selects. It does so only where it knows that the address is valid: in local
//   variables, and never in buffers.
#include "compiler/passes/barriers/changing_loads.h"

#include "compiler/analysis/alias.h"
#include "compiler/ir/pointers.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/race_calls.h"
#include "compiler/passes/barriers/live_values.h"

static bool may_be_local(LLVMValueRef root)
{
    return ir_space(root) == IR_LOCAL || ir_space(root) == IR_GENERIC;
}

static bool others_may_write(const struct kernel *kernel, LLVMValueRef root)
{
    if (ir_space(root) == IR_LOCAL || ir_space(root) == IR_CONSTANT)
        return false;
    if (!LLVMIsAArgument(root))
        return LLVMIsAInstruction(root);
    unsigned parameter = kernel_parameter_index(root);
    if (parameter < PARAMETER_FIRST_ARGUMENT)
        return parameter == PARAMETER_VARIABLES;
    return !kernel_is_own_object(kernel, parameter) ||
           kernel->arguments[parameter - PARAMETER_FIRST_ARGUMENT].access & WEFT_ACCESS_WRITE;
}

static bool other_groups_may_change(const struct kernel *kernel, LLVMValueRef load,
                                    const struct list *roots)
{
    bool polls = ir_is_atomic(load) || LLVMGetVolatile(load);
    LIST_EACH (LLVMValueRef, root, *roots)
        if (polls ? ir_space(root) != IR_LOCAL
                  : kernel->facts.has_ordered_memory && others_may_write(kernel, root))
            return true;
    return false;
}

// Adds the local memory that an access or an intrinsic may write.
static void add_written(LLVMValueRef instruction, struct list *written, struct map *seen)
{
    for (unsigned i = 0; ir_has_effects(instruction) && i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!ir_is_pointer(LLVMTypeOf(operand)))
            continue;
        struct list roots = pointers_roots(operand);
        LIST_EACH (LLVMValueRef, root, roots)
            if (may_be_local(root) && map_mark(seen, root))
                list_add(written, root);
    }
}

static void search_region(const struct kernel *kernel, const struct cfg_block *start,
                          struct map *changing)
{
    struct list blocks = live_values_region_blocks(start, &(struct list){0}), written = {0};
    struct map seen = {0};
    bool has_call = false;
    LIST_EACH (const struct cfg_block *, block, blocks)
        EACH_INSTRUCTION (instruction, block->block) {
            if (bounds_is_stray_read(instruction) || races_is_watch(instruction))
                continue;
            add_written(instruction, &written, &seen);
            has_call |= ir_has_effects(instruction) && ir_callee(instruction) &&
                        !LLVMIsDeclaration(ir_callee(instruction));
        }
    LIST_EACH (const struct cfg_block *, block, blocks)
        EACH_INSTRUCTION (load, block->block) {
            if (!LLVMIsALoadInst(load))
                continue;
            struct list roots = pointers_roots(ir_address(load));
            bool is_local = false;
            LIST_EACH (LLVMValueRef, root, roots)
                is_local |= may_be_local(root);
            if ((is_local && (has_call || alias_roots_meet(kernel, &roots, &written))) ||
                other_groups_may_change(kernel, load, &roots))
                map_mark(changing, load);
        }
}

struct map changing_loads_find(const struct kernel *kernel, const struct cfg *cfg)
{
    struct map changing = {0};
    LIST_EACH (const struct cfg_block *, block, cfg->blocks)
        if (!block->index || live_values_is_barrier(block->block))
            search_region(kernel, block, &changing);
    return changing;
}
