#include "compiler/analysis/array_uses.h"

#include "compiler/ir/build.h"
#include "compiler/ir/pointers.h"

struct list array_uses_private_variables(LLVMValueRef function)
{
    struct list variables = {0};
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block)
            if (LLVMIsAAllocaInst(instruction))
                list_add(&variables, instruction);
    return variables;
}

struct array_uses *array_uses_find(LLVMValueRef variable)
{
    struct pointer_uses uses = pointers_uses(variable);
    struct array_uses *array = SCRATCH_NEW(struct array_uses, 1);
    *array = (struct array_uses){.variable = variable,
                                 .pointers = uses.pointers,
                                 .accesses = uses.accesses,
                                 .escapes = uses.others.count || uses.is_mixed};
    LIST_EACH (LLVMValueRef, access, uses.accesses)
        array->escapes |= !LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access);
    map_put(&array->offsets, variable, build_i32(0));
    return array;
}

LLVMValueRef array_uses_offset(struct array_uses *array, LLVMValueRef pointer)
{
    LLVMValueRef offset = map_get(&array->offsets, pointer);
    if (offset)
        return offset;
    LLVMOpcode opcode = ir_opcode(pointer);
    if (opcode == LLVMPHI) {
        build_before(pointer);
        offset = LLVMBuildPhi(ir.builder, ir.i32, "");
        map_put(&array->offsets, pointer, offset);
        for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
            LLVMValueRef value = array_uses_offset(array, LLVMGetIncomingValue(pointer, i));
            LLVMBasicBlockRef from = LLVMGetIncomingBlock(pointer, i);
            LLVMAddIncoming(offset, &value, &from, 1);
        }
    } else if (opcode == LLVMSelect) {
        LLVMValueRef chosen = array_uses_offset(array, LLVMGetOperand(pointer, 1));
        LLVMValueRef otherwise = array_uses_offset(array, LLVMGetOperand(pointer, 2));
        build_before(pointer);
        offset = build_select(LLVMGetOperand(pointer, 0), chosen, otherwise);
    } else {
        offset = array_uses_offset(array, LLVMGetOperand(pointer, 0));
    }
    if (opcode == LLVMGetElementPtr) {
        struct ir_offsets step = ir_gep_offsets(pointer);
        build_before(pointer);
        for (unsigned i = 0; i < step.count; i++) {
            LLVMValueRef index = build_resize(step.terms[i].index, ir.i32, true);
            offset =
                build_advance(offset, build_binary_constant(LLVMMul, index, step.terms[i].scale));
        }
        offset = build_advance_constant(offset, step.offset);
    }
    map_put(&array->offsets, pointer, offset);
    return offset;
}
