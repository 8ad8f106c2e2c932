#include "compiler/analysis/alias.h"

#include "compiler/analysis/affine.h"
#include "compiler/kernel/check_calls.h"

static bool is_unaliased(LLVMValueRef root, bool trusts_parameters)
{
    if (!LLVMIsAArgument(root))
        return LLVMIsAGlobalVariable(root) || LLVMIsAAllocaInst(root);
    return trusts_parameters &&
           ir_has_attribute(LLVMGetParamParent(root), kernel_parameter_index(root) + 1, "noalias");
}

static bool is_named(LLVMValueRef root)
{
    return !LLVMIsAInstruction(root) || LLVMIsAAllocaInst(root);
}

static bool may_meet(LLVMValueRef left, LLVMValueRef right, bool is_either_unaliased)
{
    unsigned spaces[] = {ir_space(left), ir_space(right)};
    if (spaces[0] != spaces[1] && spaces[0] != IR_GENERIC && spaces[1] != IR_GENERIC &&
        (spaces[0] == IR_LOCAL || spaces[1] == IR_LOCAL))
        return false;
    return !is_named(left) || !is_named(right) || left == right || !is_either_unaliased;
}

bool alias_is_possible(LLVMValueRef access, LLVMValueRef other, bool trusts_parameters)
{
    // A check touches no memory, and a store only ever moves later.
    if (bounds_is_check(other))
        return bounds_is_read_check(other) && LLVMIsALoadInst(access);
    if (bounds_is_stray_read(other))
        return !LLVMIsALoadInst(access);
    if (!ir_address(other) || ir_is_atomic(other) || LLVMGetVolatile(other))
        return true;
    LLVMValueRef left = ir_pointer_root(ir_address(access));
    LLVMValueRef right = ir_pointer_root(ir_address(other));
    return may_meet(left, right,
                    is_unaliased(left, trusts_parameters) ||
                        is_unaliased(right, trusts_parameters));
}

static bool is_own_object(const struct kernel *kernel, LLVMValueRef root)
{
    return LLVMIsAArgument(root) ? kernel_is_own_object(kernel, kernel_parameter_index(root))
                                 : is_unaliased(root, false);
}

bool alias_roots_meet(const struct kernel *kernel, const struct list *left,
                      const struct list *right)
{
    LIST_EACH (LLVMValueRef, one, *left)
        LIST_EACH (LLVMValueRef, other, *right)
            if (may_meet(one, other, is_own_object(kernel, one) || is_own_object(kernel, other)))
                return true;
    return false;
}

bool alias_are_other_fields(LLVMValueRef left, LLVMValueRef right)
{
    LLVMValueRef root = ir_pointer_root(ir_address(left));
    struct affine sides[2];
    if (root != ir_pointer_root(ir_address(right)) || !affine_low_32(ir_address(left), &sides[0]) ||
        !affine_low_32(ir_address(right), &sides[1]))
        return false;
    // Every index moves an address by a multiple of the period. A root that a loop moves is one.
    uint64_t scales = UINT64_C(1) << 32;
    for (unsigned side = 0; side < 2; side++)
        for (unsigned i = 0; i < sides[side].count; i++)
            if (sides[side].terms[i].value != root || LLVMIsAInstruction(root))
                scales |= sides[side].terms[i].scale;
    uint64_t period = scales & -scales;
    uint64_t distance = ((uint64_t)sides[1].constant - (uint64_t)sides[0].constant) % period;
    return distance >= ir_size(ir_access_type(left)) &&
           period - distance >= ir_size(ir_access_type(right));
}
