// Needs the finished module. On a CPU without mask registers, leaves masks that pass from one block
// to another as vectors of words. LLVM would pack them into bytes or halves and unpack them again.
//
//     %on = phi <8 x i1> ...
//     ; becomes
//     %wide = phi <8 x i32> ...    ; and `icmp slt %wide, 0` at each use
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/finish/passes.h"
#include "compiler/target/target.h"

enum { MAX_DEPTH = 6 };

static bool is_mask(LLVMValueRef value)
{
    return ir_is_vector(LLVMTypeOf(value)) && ir_element_type(LLVMTypeOf(value)) == ir.i1;
}

static bool is_logic(LLVMValueRef value)
{
    LLVMOpcode opcode = ir_opcode(value);
    return is_mask(value) && (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
                              opcode == LLVMSelect || opcode == LLVMFreeze || opcode == LLVMPHI);
}

static bool comes_from_elsewhere(LLVMValueRef mask, LLVMBasicBlockRef block, unsigned depth)
{
    if (!LLVMIsAInstruction(mask) || !is_mask(mask))
        return false;
    if (LLVMIsAPHINode(mask) || LLVMGetInstructionParent(mask) != block)
        return true;
    for (unsigned i = 0; depth < MAX_DEPTH && is_logic(mask) && i < ir_operand_count(mask); i++)
        if (comes_from_elsewhere(LLVMGetOperand(mask, i), block, depth + 1))
            return true;
    return false;
}

static LLVMValueRef splat_source(LLVMValueRef mask)
{
    if (ir_opcode(mask) != LLVMShuffleVector)
        return NULL;
    for (unsigned i = 0; i < LLVMGetNumMaskElements(mask); i++)
        if (LLVMGetMaskValue(mask, i))
            return NULL;
    LLVMValueRef insert = LLVMGetOperand(mask, 0);
    bool sets_first =
        ir_opcode(insert) == LLVMInsertElement && LLVMIsNull(LLVMGetOperand(insert, 2));
    return sets_first ? LLVMGetOperand(insert, 1) : NULL;
}

static LLVMValueRef widened(struct map *built, LLVMValueRef mask);

static LLVMValueRef widen_logic(struct map *built, LLVMValueRef mask)
{
    LLVMValueRef operands[3] = {NULL};
    for (unsigned i = 0; i < ir_operand_count(mask); i++) {
        LLVMValueRef operand = LLVMGetOperand(mask, i);
        operands[i] = is_mask(operand) ? widened(built, operand) : operand;
    }
    build_before(mask);
    if (ir_opcode(mask) == LLVMFreeze)
        return LLVMBuildFreeze(ir.builder, operands[0], "");
    if (ir_opcode(mask) != LLVMSelect)
        return build_binary(ir_opcode(mask), operands[0], operands[1]);
    if (!ir_is_vector(LLVMTypeOf(operands[0])))
        return build_select(operands[0], operands[1], operands[2]);
    LLVMValueRef chosen = LLVMBuildFreeze(ir.builder, operands[1], "");
    if (LLVMIsNull(operands[2]))
        return build_binary(LLVMAnd, operands[0], chosen);
    LLVMValueRef otherwise = LLVMBuildFreeze(ir.builder, operands[2], "");
    return build_binary(
        LLVMOr, build_binary(LLVMAnd, operands[0], chosen),
        build_binary(LLVMAnd, LLVMBuildNot(ir.builder, operands[0], ""), otherwise));
}

static LLVMValueRef widened(struct map *built, LLVMValueRef mask)
{
    LLVMValueRef wide = map_get(built, mask);
    LLVMTypeRef type = LLVMVectorType(ir.i32, LLVMGetVectorSize(LLVMTypeOf(mask)));
    if (wide)
        return wide;
    if (LLVMIsAPHINode(mask)) {
        build_before(mask);
        wide = LLVMBuildPhi(ir.builder, type, "");
        map_put(built, mask, wide);
        for (unsigned i = 0; i < LLVMCountIncoming(mask); i++) {
            LLVMValueRef value = widened(built, LLVMGetIncomingValue(mask, i));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(mask, i);
            LLVMAddIncoming(wide, &value, &from, 1);
        }
    } else if (is_logic(mask)) {
        wide = widen_logic(built, mask);
    } else {
        if (LLVMIsAInstruction(mask))
            build_after(mask);
        else
            build_at_entry(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir.builder)));
        LLVMValueRef scalar = splat_source(mask);
        wide = scalar ? build_splat(build_resize(scalar, ir.i32, true), LLVMGetVectorSize(type))
                      : build_resize(mask, type, true);
    }
    // A cycle through a phi may have built it meanwhile.
    if (map_get(built, mask))
        return map_get(built, mask);
    map_put(built, mask, wide);
    return wide;
}

static bool widen_function(LLVMValueRef function)
{
    struct map built = {0};
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, user, instructions)
        for (unsigned i = 0; !is_logic(user) && i < ir_operand_count(user); i++) {
            LLVMValueRef mask = LLVMGetOperand(user, i);
            if (!comes_from_elsewhere(mask, LLVMGetInstructionParent(user), 0))
                continue;
            build_before(user);
            LLVMValueRef wide = widened(&built, mask);
            build_before(user);
            LLVMSetOperand(user, i, build_compare_constant(LLVMIntSLT, wide, 0));
        }
    return built.count;
}

void pass_widen_masks(struct kernel *kernel)
{
    if (target_get()->has_mask_registers)
        return;
    EACH_FUNCTION (function)
        if (!LLVMIsDeclaration(function) && widen_function(function)) {
            run_llvm(kernel, function, "adce");
            kernel_note(kernel, WEFT_OPT_WIDEN_MASKS);
        }
}
