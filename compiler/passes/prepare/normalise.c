// Needs the front end's module with its built-ins linked. Leaves it on the host's target, with no
// integer division that can trap, and with each multiply-add decided as fused or not.
//
//     a / b    // unsigned
//     // becomes
//     a / (b ? b : 1)
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/prepare/passes.h"
#include "compiler/target/target.h"

#include <string.h>

// The new divisor depends on the old one alone, so that a uniform divisor stays uniform.
static void guard_division(LLVMValueRef division)
{
    LLVMOpcode opcode = ir_opcode(division);
    bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
    build_before(division);
    if (ir_is_safe_divisor(division, LLVMGetOperand(division, 1)))
        return;
    LLVMValueRef dividend = LLVMGetOperand(division, 0);
    LLVMValueRef divisor = LLVMBuildFreeze(ir.builder, LLVMGetOperand(division, 1), "");
    LLVMValueRef traps =
        is_signed
            ? build_compare_constant(LLVMIntULT, build_binary_constant(LLVMAdd, divisor, 1), 2)
            : build_compare_constant(LLVMIntEQ, divisor, 0);
    LLVMValueRef safe = build_select(traps, build_integer(LLVMTypeOf(divisor), 1), divisor);
    LLVMValueRef result = build_binary(opcode, dividend, safe);
    if (opcode == LLVMSDiv)
        result = build_select(traps, LLVMBuildNeg(ir.builder, result, ""), result);
    edit_replace(division, result);
}

static LLVMValueRef with_flags(LLVMValueRef value, LLVMFastMathFlags flags)
{
    if (LLVMIsAInstruction(value))
        LLVMSetFastMathFlags(value, flags);
    return value;
}

static void decide_multiply_add(LLVMValueRef call)
{
    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(call);
    LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               LLVMGetOperand(call, 2)};
    build_before(call);
    LLVMValueRef result;
    if (target_get()->has_fma && LLVMGetTypeKind(ir_element_type(type)) != LLVMHalfTypeKind) {
        result = build_intrinsic("llvm.fma", &type, 1, operands);
    } else {
        LLVMValueRef product = with_flags(build_binary(LLVMFMul, operands[0], operands[1]), flags);
        result = build_binary(LLVMFAdd, product, operands[2]);
    }
    edit_replace(call, with_flags(result, flags));
}

// Kernels make an index `volatile` to steer a GPU's register allocator. No one else can see it.
static bool is_private_integer_access(LLVMValueRef instruction)
{
    LLVMValueRef address = ir_address(instruction);
    return address && LLVMIsAAllocaInst(address) && ir_is_integer(LLVMGetAllocatedType(address));
}

static void normalise_function(LLVMValueRef function)
{
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
    if (LLVMIsDeclaration(function))
        return;
    LLVMSetLinkage(function, LLVMInternalLinkage);
    LLVMSetVisibility(function, LLVMDefaultVisibility);
    ir_add_attribute(function, IR_FUNCTION, "null_pointer_is_valid", 0);
    ir_remove_attribute(function, IR_FUNCTION, "optnone");
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        if (ir_is_division(instruction))
            guard_division(instruction);
        else if (ir_calls_intrinsic(instruction, "llvm.fmuladd"))
            decide_multiply_add(instruction);
        else if (is_private_integer_access(instruction))
            LLVMSetVolatile(instruction, false);
        else if (LLVMIsACallInst(instruction))
            LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
    }
}

void pass_normalise(struct kernel *kernel)
{
    (void)kernel;
    LLVMSetTarget(ir.module, target_get()->triple);
    LLVMSetDataLayout(ir.module, target_get()->layout);
    EACH_FUNCTION (function)
        normalise_function(function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(ir.module), next; global; global = next) {
        next = LLVMGetNextGlobal(global);
        if (!strncmp(ir_name(global), "llvm.", strlen("llvm.")))
            LLVMDeleteGlobal(global); // annotations, and lists that keep unused things alive
        else if (!LLVMIsDeclaration(global))
            LLVMSetLinkage(global, LLVMInternalLinkage);
    }
}
