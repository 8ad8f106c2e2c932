#include "compiler/passes/overlap.h"

#include "compiler/passes/item.h"

static bool is_unaliased(LLVMValueRef root, bool trusts_parameters)
{
    if (!LLVMIsAArgument(root))
        return LLVMIsAGlobalVariable(root) || LLVMIsAAllocaInst(root);
    return trusts_parameters &&
           ir_has_attribute(LLVMGetParamParent(root), item_parameter_index(root) + 1, "noalias");
}

bool overlap_is_possible(LLVMValueRef access, LLVMValueRef other, bool trusts_parameters)
{
    if (!ir_address(other) || ir_is_atomic(other) || LLVMGetVolatile(other))
        return true;
    LLVMValueRef roots[] = {ir_pointer_root(ir_address(access)),
                            ir_pointer_root(ir_address(other))};
    unsigned spaces[2];
    bool is_named = true;
    for (unsigned i = 0; i < 2; i++) {
        spaces[i] = LLVMGetPointerAddressSpace(LLVMTypeOf(roots[i]));
        is_named &= !LLVMIsAInstruction(roots[i]) || LLVMIsAAllocaInst(roots[i]);
    }
    if (spaces[0] != spaces[1] && spaces[0] != IR_GENERIC && spaces[1] != IR_GENERIC &&
        (spaces[0] == IR_LOCAL || spaces[1] == IR_LOCAL))
        return false;
    return !is_named || roots[0] == roots[1] ||
           !(is_unaliased(roots[0], trusts_parameters) ||
             is_unaliased(roots[1], trusts_parameters));
}
