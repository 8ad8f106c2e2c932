// Tells the driver which threads can run the code. Needs the module with all the functions that it
// will have. Leaves WEFT_NEEDS_SYMBOL defined, less the sizes of the frames, which only the code
// generator knows.
#include "compiler/analysis/waiting.h"
#include "compiler/ir/build.h"
#include "compiler/passes/groups/entry.h"
#include "compiler/passes/groups/passes.h"

struct search {
    struct map entered, left;
};

static bool has_variable_size(LLVMValueRef variable, LLVMValueRef function)
{
    return LLVMGetInstructionParent(variable) != LLVMGetEntryBasicBlock(function) ||
           !LLVMIsAConstantInt(LLVMGetOperand(variable, 0));
}

// Whether every frame from this function on has a fixed size, and is on the stack once at most.
static bool is_bounded(struct search *search, LLVMValueRef function)
{
    if (!map_mark(&search->entered, function))
        return map_get(&search->left, function);
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block) {
            if (LLVMIsAAllocaInst(instruction) && has_variable_size(instruction, function))
                return false;
            if (ir_callee(instruction) && !is_bounded(search, ir_callee(instruction)))
                return false;
        }
    map_put(&search->left, function, function);
    return true;
}

// Calls through pointers otherwise lead to the driver, which allows for its own frames.
static bool has_address_taken(LLVMValueRef function)
{
    for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use))
        if (ir_callee(LLVMGetUser(use)) != function)
            return true;
    return false;
}

static bool has_bounded_stack(LLVMValueRef entry)
{
    EACH_FUNCTION (function)
        if (!LLVMIsDeclaration(function) && has_address_taken(function))
            return false;
    return is_bounded(&(struct search){0}, entry);
}

void pass_state_needs(struct kernel *kernel)
{
    LLVMValueRef entry = LLVMGetNamedFunction(ir.module, WEFT_RUN_SYMBOL);
    // Nothing has looked at the loops of code that is not optimised.
    bool may_wait = kernel->facts.optimise
                        ? kernel->facts.may_wait
                        : waiting_has_poll(entry) || kernel->facts.has_ordered_memory;
    LLVMValueRef fields[] = {
        build_i64(has_bounded_stack(entry) ? 0 : (int64_t)WEFT_UNBOUNDED_STACK),
        build_i64(may_wait), build_i64(kernel->facts.hazard),
        build_i64((int64_t)kernel->facts.grid_stride.end),
        build_i64((int64_t)kernel->facts.grid_stride.size)};
    static_assert(sizeof(struct weft_needs) == 5 * sizeof(uint64_t), "each field has a value");
    entry_export(WEFT_NEEDS_SYMBOL, LLVMConstArray2(ir.i64, fields, 5));
}
