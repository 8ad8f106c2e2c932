// Needs the group function. Leaves no check or vote in scalar code: in regions, and in functions
// that stay calls.
//
//     check(i);
//     // becomes
//     if (i >= limit) report(i);
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/check_report.h"
#include "compiler/passes/groups/passes.h"

static void lower_check(const struct kernel *kernel, LLVMValueRef call,
                        const LLVMValueRef *parameters)
{
    const struct bounds_check *check = bounds_check_of(kernel, call);
    LLVMValueRef operands[sizeof(struct bounds_values) / sizeof(LLVMValueRef)] = {NULL};
    for (unsigned i = 0; i < ir_operand_count(call); i++)
        operands[i] = LLVMGetOperand(call, i);
    edit_split_before(call);
    struct bounds_values values = bounds_build_values(
        kernel, check, operands, parameters ? parameters[PARAMETER_ARGUMENT_BLOCK] : NULL);
    struct build_choice choice =
        build_if(build_compare(LLVMIntUGE, values.index, values.limit), BUILD_HARDLY);
    bounds_build_report(kernel, check, &values, parameters, BOUNDS_ONE_ITEM);
    build_end_if(&choice);
    LLVMBuildBr(ir.builder, LLVMGetInstructionParent(call));
    LLVMInstructionEraseFromParent(call);
}

void pass_lower_checks(struct kernel *kernel)
{
    EACH_FUNCTION (function) {
        if (kernel->variant->bounds == WEFT_BOUNDS_OFF || !LLVMGetFirstUse(function))
            continue;
        LLVMValueRef *parameters = SCRATCH_NEW(LLVMValueRef, LLVMCountParams(function) + 1);
        LLVMGetParams(function, parameters);
        bool is_region =
            LLVMGlobalGetValueType(function) == LLVMGlobalGetValueType(kernel->function);
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, call, instructions)
            if (bounds_is_check(call)) {
                lower_check(kernel, call, is_region ? parameters : NULL);
            } else if (bounds_is_vote(call)) {
                LLVMReplaceAllUsesWith(call, LLVMGetOperand(call, 0));
                LLVMInstructionEraseFromParent(call);
            }
    }
}
