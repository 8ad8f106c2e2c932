// Needs a simplified kernel, in which every element index is in range. Leaves no write to a
// vector's element at a computed index, which LLVM would make through the stack, where the load of
// the whole vector stalls. Each becomes a selection. Vectors of pointers or truth values are left
// alone.
//
//     v[i] += x;
//     // becomes
//     v += (int4)(0, 1, 2, 3) == i ? x : 0;
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/scalar/passes.h"

static unsigned index_position(LLVMValueRef access)
{
    return ir_opcode(access) == LLVMInsertElement ? 2 : 1;
}

static bool has_computed_index(LLVMValueRef instruction)
{
    LLVMOpcode opcode = ir_opcode(instruction);
    if (opcode != LLVMInsertElement && opcode != LLVMExtractElement)
        return false;
    LLVMTypeRef element = ir_element_type(LLVMTypeOf(instruction));
    return !ir_is_pointer(element) && ir_bits(element) >= 8 &&
           !LLVMIsAConstant(LLVMGetOperand(instruction, index_position(instruction)));
}

// Comparing an index of the element's size gives a mask that fits the vector as it is.
static LLVMValueRef fitted_index(LLVMValueRef access)
{
    unsigned bits = ir_bits(ir_element_type(LLVMTypeOf(access)));
    return build_resize(LLVMGetOperand(access, index_position(access)),
                        LLVMIntTypeInContext(ir.context, bits), false);
}

static bool has_one_user(LLVMValueRef value)
{
    return ir_users(value).count == 1;
}

// The x of `v[i] += x` and its kin, for which zero changes nothing, if nothing else needs `v[i]`.
static LLVMValueRef step_of(LLVMValueRef write)
{
    LLVMValueRef update = LLVMGetOperand(write, 1);
    LLVMOpcode opcode = ir_opcode(update);
    if ((opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMOr && opcode != LLVMXor) ||
        !has_one_user(update))
        return NULL;
    for (unsigned side = 0; side < (opcode == LLVMSub ? 1U : 2U); side++) {
        LLVMValueRef read = LLVMGetOperand(update, side);
        if (ir_opcode(read) == LLVMExtractElement && has_one_user(read) &&
            LLVMGetOperand(read, 0) == LLVMGetOperand(write, 0) &&
            LLVMGetOperand(read, 1) == LLVMGetOperand(write, 2))
            return LLVMGetOperand(update, !side);
    }
    return NULL;
}

static void write_by_selection(LLVMValueRef write)
{
    LLVMValueRef vector = LLVMGetOperand(write, 0), value = LLVMGetOperand(write, 1);
    LLVMValueRef index = LLVMGetOperand(write, 2), step = step_of(write);
    unsigned count = ir_component_count(LLVMTypeOf(vector));
    build_before(write);
    LLVMValueRef is_chosen = build_compare(LLVMIntEQ, build_splat(index, count),
                                           build_steps(LLVMTypeOf(index), count, 0, 1));
    LLVMValueRef chosen = build_select(is_chosen, build_splat(step ? step : value, count),
                                       step ? LLVMConstNull(LLVMTypeOf(vector)) : vector);
    edit_replace(write, step ? build_binary(ir_opcode(value), vector, chosen) : chosen);
}

static struct list computed_accesses(LLVMValueRef function)
{
    struct list accesses = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (has_computed_index(instruction))
                list_add(&accesses, instruction);
    return accesses;
}

void pass_select_variable_indices(struct kernel *kernel)
{
    struct list accesses = computed_accesses(kernel->function);
    if (!accesses.count)
        return;
    kernel_note(kernel, WEFT_OPT_VARIABLE_INDICES);
    LIST_EACH (LLVMValueRef, access, accesses) {
        build_before(access);
        LLVMSetOperand(access, index_position(access), fitted_index(access));
    }
    run_llvm(kernel, kernel->function, "early-cse"); // equal indices become one value
    accesses = computed_accesses(kernel->function);
    LIST_EACH (LLVMValueRef, access, accesses)
        if (ir_opcode(access) == LLVMInsertElement)
            write_by_selection(access);
    run_llvm(kernel, kernel->function, "adce");
}
