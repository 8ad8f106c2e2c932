// A gather takes 32-bit indices only where the code generator sees, in one block, a shared base and
// a sign extension. LLVM hides those: it hoists the vector part out of loops, and extends with
// zeros what it knows is not negative. Each gather then becomes two.
//
// Needs the cleaned-up module. Leaves the addresses of each gather and scatter spelt out before it.
//
//     gather(hoisted_pointers + row)
//     // becomes
//     gather((base + row) + sext(indices))
#include "compiler/ir/build.h"
#include "compiler/passes/finish/passes.h"

static bool is_step(LLVMValueRef value, bool has_vector_index)
{
    return ir_opcode(value) == LLVMGetElementPtr && ir_operand_count(value) == 2 &&
           ir_is_vector(LLVMTypeOf(LLVMGetOperand(value, 1))) == has_vector_index;
}

static LLVMValueRef repeat_step(LLVMValueRef step, LLVMValueRef base)
{
    LLVMValueRef index = LLVMGetOperand(step, 1);
    LLVMOpcode opcode = ir_opcode(index);
    if (opcode == LLVMSExt || (opcode == LLVMZExt && LLVMGetNNeg(index)))
        index = build_cast(LLVMSExt, LLVMGetOperand(index, 0), LLVMTypeOf(index));
    return LLVMBuildGEP2(ir.builder, LLVMGetGEPSourceElementType(step), base, &index, 1, "");
}

static LLVMValueRef moved_base(LLVMValueRef pointers, LLVMValueRef spread)
{
    return pointers == spread
               ? LLVMGetOperand(spread, 0)
               : repeat_step(pointers, moved_base(LLVMGetOperand(pointers, 0), spread));
}

static void restore_base(const struct kernel *kernel, LLVMValueRef access, unsigned operand)
{
    LLVMValueRef pointers = LLVMGetOperand(access, operand), spread = pointers;
    while (is_step(spread, false))
        spread = LLVMGetOperand(spread, 0);
    if (!is_step(spread, true) || ir_is_vector(LLVMTypeOf(LLVMGetOperand(spread, 0))))
        return;
    kernel_note(kernel, WEFT_OPT_GATHER_BASES);
    build_before(access);
    LLVMSetOperand(access, operand, repeat_step(spread, moved_base(pointers, spread)));
}

void pass_restore_gather_bases(struct kernel *kernel)
{
    EACH_FUNCTION (function)
        EACH_BLOCK (block, function)
            EACH_INSTRUCTION (instruction, block) {
                if (ir_calls_intrinsic(instruction, "llvm.masked.gather"))
                    restore_base(kernel, instruction, 0);
                else if (ir_calls_intrinsic(instruction, "llvm.masked.scatter"))
                    restore_base(kernel, instruction, 1);
            }
}
