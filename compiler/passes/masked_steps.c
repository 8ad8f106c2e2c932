// LLVM's code generator can turn `x + sext(mask)` into `x - zext(mask)` and back for ever.
//
// Needs the finished module. On a CPU with mask registers, leaves each such sum as a selection,
// which is one masked instruction.
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/passes.h"
#include "compiler/target/target.h"

static bool extends_mask(LLVMValueRef value, LLVMOpcode extension)
{
    return ir_opcode(value) == extension &&
           ir_element_type(LLVMTypeOf(LLVMGetOperand(value, 0))) == ir.i1;
}

static void select_step(LLVMValueRef sum, LLVMOpcode opcode)
{
    LLVMOpcode extension = opcode == LLVMAdd ? LLVMSExt : LLVMZExt;
    unsigned side = opcode == LLVMSub || extends_mask(LLVMGetOperand(sum, 1), extension);
    LLVMValueRef extended = LLVMGetOperand(sum, side), start = LLVMGetOperand(sum, !side);
    if (!extends_mask(extended, extension))
        return;
    build_before(sum);
    edit_replace(sum, build_select(LLVMGetOperand(extended, 0),
                                   build_binary_constant(LLVMAdd, start, -1), start));
}

void pass_select_masked_steps(struct item_kernel *kernel)
{
    (void)kernel;
    if (!target_get()->has_mask_registers)
        return;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, sum, instructions) {
            LLVMOpcode opcode = ir_opcode(sum);
            if ((opcode == LLVMAdd || opcode == LLVMSub) && ir_is_vector(LLVMTypeOf(sum)))
                select_step(sum, opcode);
        }
    }
}
