// The driver runs parts of several launches by turns only if none can fail, or be observed,
// halfway.
//
// Needs the kernel with its checks, which are one such hazard. Leaves its `hazard` set.
#include "compiler/builtins/primitives.h"
#include "compiler/passes/checks/passes.h"

static enum weft_hazard hazard_of(const struct kernel *kernel, LLVMValueRef instruction)
{
    static const char *const traps[] = {"llvm.trap", "llvm.debugtrap", "llvm.ubsantrap", NULL};
    if (ir_is_atomic(instruction) && ir_space(ir_address(instruction)) != IR_LOCAL)
        return WEFT_HAZARD_ATOMIC;
    if (ir_calls(instruction, PRIMITIVE_FAIL_ASSERTION) ||
        ir_calls_any_intrinsic(instruction, traps))
        return WEFT_HAZARD_TRAP;
    if (ir_calls(instruction, PRIMITIVE_BARRIER) && kernel->variant->bounds == WEFT_BOUNDS_FAIL)
        return WEFT_HAZARD_CHECK;
    return WEFT_HAZARD_NONE;
}

void pass_find_hazards(struct kernel *kernel)
{
    EACH_FUNCTION (function)
        EACH_BLOCK (block, function)
            EACH_INSTRUCTION (instruction, block)
                if (!kernel->facts.hazard)
                    kernel->facts.hazard = hazard_of(kernel, instruction);
}
