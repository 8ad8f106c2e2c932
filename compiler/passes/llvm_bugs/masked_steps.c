// LLVM's code generator can turn `x + sext(mask)` into `x - zext(mask)` and back for ever. It has
// done so with a mask that turns out to be constant, and with vectors of 48 elements.
//
// Needs the finished module. On a CPU with mask registers, leaves each such sum as a selection,
// which is one masked instruction.
//
//     x + sext(mask)
//     // becomes
//     mask ? x - 1 : x
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/llvm_bugs/passes.h"
#include "compiler/target/target.h"

static bool extends_mask(LLVMValueRef value, LLVMOpcode extension)
{
    return ir_opcode(value) == extension &&
           ir_element_type(LLVMTypeOf(LLVMGetOperand(value, 0))) == ir.i1;
}

// The operand that takes 1 from the other where its mask is on, or -1.
static int step_operand(LLVMValueRef sum)
{
    LLVMOpcode opcode = ir_opcode(sum), extension = opcode == LLVMAdd ? LLVMSExt : LLVMZExt;
    if ((opcode != LLVMAdd && opcode != LLVMSub) || !ir_is_vector(LLVMTypeOf(sum)))
        return -1;
    int side = opcode == LLVMSub || extends_mask(LLVMGetOperand(sum, 1), extension);
    return extends_mask(LLVMGetOperand(sum, side), extension) ? side : -1;
}

bool masked_steps_matches(LLVMValueRef instruction)
{
    return target_get()->has_mask_registers && step_operand(instruction) >= 0;
}

static void select_step(LLVMValueRef sum)
{
    int side = step_operand(sum);
    LLVMValueRef extended = LLVMGetOperand(sum, side), start = LLVMGetOperand(sum, !side);
    build_before(sum);
    LLVMValueRef less = build_binary_constant(LLVMAdd, start, -1);
    edit_replace(sum, build_select(LLVMGetOperand(extended, 0), less, start));
    if (masked_steps_matches(less)) // the sum was of two masks
        select_step(less);
}

void pass_select_masked_steps(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, sum, instructions)
            if (masked_steps_matches(sum))
                select_step(sum);
    }
}
