// LLVM is about to turn branches into selects, which use no value, and copies of structs into
// stores, which do. This notes which were which.
//
// Needs an inlined kernel with its sources marked. In a variant that checks, leaves a mark on each
// store, and before each branch whose condition may be unset.
//
//     if (data[i] > 0) sum++;
//     // becomes
//     branch(data[i] > 0); if (data[i] > 0) sum++;
#include "compiler/ir/build.h"
#include "compiler/passes/unset/marks.h"
#include "compiler/passes/unset/passes.h"

// All that is computed from memory or from a source. Other branches get no mark, which would only
// hinder the analysis of the footprint.
static struct map find_doubtful(const struct list *instructions)
{
    struct list work = {0};
    struct map doubtful = {0};
    LIST_EACH (LLVMValueRef, instruction, *instructions)
        if (ir_address(instruction) || ir_calls_intrinsic(instruction, MARKS_SOURCE))
            list_add_once(&work, &doubtful, instruction);
    LIST_EACH (LLVMValueRef, value, work)
        for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))
            list_add_once(&work, &doubtful, LLVMGetUser(use));
    return doubtful;
}

static void mark_branch(LLVMValueRef branch)
{
    LLVMValueRef condition = LLVMGetOperand(branch, 0);
    const char *name = scratch_format(MARKS_BRANCH ".%u", ir_bits(LLVMTypeOf(condition)));
    build_before(branch);
    marks_describe(ir_callee(marks_build_call(name, ir.none, &condition, 1)), IR_HIDDEN_MEMORY);
}

void pass_mark_unset_uses(struct kernel *kernel)
{
    if (!kernel->variant->checks)
        return;
    struct list instructions = ir_instructions(kernel->function);
    struct map doubtful = find_doubtful(&instructions);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        LLVMOpcode opcode = ir_opcode(instruction);
        if (ir_has_tag(instruction, MARKS_NO_USE))
            continue;
        if (opcode == LLVMStore && !ir_is_aggregate(ir_access_type(instruction)))
            ir_add_tag(instruction, MARKS_STORE);
        else if ((opcode == LLVMBr || opcode == LLVMSwitch) && map_get(&doubtful, instruction))
            mark_branch(instruction);
    }
}
