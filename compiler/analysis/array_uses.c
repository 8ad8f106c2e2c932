#include "compiler/analysis/array_uses.h"

#include "compiler/ir/build.h"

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
    struct array_uses *array = SCRATCH_NEW(struct array_uses, 1);
    array->variable = variable;
    map_put(&array->offsets, variable, build_i32(0));
    struct list pointers = {0};
    struct map derived = {0};
    list_add(&pointers, array->variable);
    map_mark(&derived, array->variable);
    LIST_EACH (LLVMValueRef, pointer, pointers) {
        struct list users = ir_users(pointer);
        LIST_EACH (LLVMValueRef, user, users) {
            LLVMOpcode opcode = ir_opcode(user);
            if (opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast || opcode == LLVMPHI ||
                opcode == LLVMSelect) {
                if (map_mark(&derived, user))
                    list_add(&pointers, user);
            } else if (opcode == LLVMLoad ||
                       (opcode == LLVMStore && LLVMGetOperand(user, 0) != pointer)) {
                list_add(&array->accesses, user);
            } else {
                array->escapes = true;
            }
        }
    }
    LIST_EACH (LLVMValueRef, pointer, pointers)
        for (unsigned i = 0; i < ir_operand_count(pointer); i++) {
            LLVMValueRef operand = LLVMGetOperand(pointer, i);
            array->escapes |= ir_is_pointer(LLVMTypeOf(operand)) && !map_get(&derived, operand);
        }
    array->pointers = pointers;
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
