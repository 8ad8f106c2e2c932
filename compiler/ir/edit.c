#include "compiler/ir/edit.h"

#include "compiler/ir/build.h"

#include <llvm-c/DebugInfo.h>

LLVMBasicBlockRef edit_split_before(LLVMValueRef instruction)
{
    LLVMBasicBlockRef tail = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(ir.context, tail, "");
    struct list branches = ir_users(LLVMBasicBlockAsValue(tail));
    LIST_EACH (LLVMValueRef, branch, branches)
        edit_replace_operand(branch, LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
    build_at_end(head);
    for (LLVMValueRef moved; (moved = LLVMGetFirstInstruction(tail)) != instruction;) {
        const char *name = *ir_name(moved) ? scratch_format("%s", ir_name(moved)) : "";
        LLVMInstructionRemoveFromParent(moved);
        LLVMInsertIntoBuilderWithName(ir.builder, moved, name);
    }
    build_locate(instruction);
    return head;
}

void edit_rejoin(LLVMValueRef instruction)
{
    LLVMBuildBr(ir.builder, LLVMGetInstructionParent(instruction));
    build_before(instruction);
}

void edit_replace(LLVMValueRef instruction, LLVMValueRef replacement)
{
    LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

void edit_replace_operand(LLVMValueRef user, LLVMValueRef old, LLVMValueRef replacement)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
        if (LLVMGetOperand(user, i) == old)
            LLVMSetOperand(user, i, replacement);
}

static LLVMValueRef build_like_constant(LLVMValueRef constant, LLVMValueRef *operands,
                                        unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(constant);
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef value = LLVMGetPoison(type);
        for (unsigned i = 0; i < count; i++)
            value = ir_is_vector(type)
                        ? LLVMBuildInsertElement(ir.builder, value, operands[i], build_i32(i), "")
                        : LLVMBuildInsertValue(ir.builder, value, operands[i], i, "");
        return value;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(ir.builder, LLVMGetGEPSourceElementType(constant), operands[0],
                             operands + 1, count - 1, "");
    if (opcode == LLVMExtractElement)
        return LLVMBuildExtractElement(ir.builder, operands[0], operands[1], "");
    return count == 1 ? build_cast(opcode, operands[0], type)
                      : build_binary(opcode, operands[0], operands[1]);
}

// The constant as instructions, or itself when it holds nothing that `replaced` maps.
static LLVMValueRef substitute(LLVMValueRef constant, struct map *replaced)
{
    LLVMValueRef known = map_get(replaced, constant);
    if (known || LLVMIsAGlobalValue(constant) || !LLVMGetNumOperands(constant))
        return known ? known : constant;
    unsigned count = (unsigned)LLVMGetNumOperands(constant);
    LLVMValueRef *operands = SCRATCH_NEW(LLVMValueRef, count);
    bool changed = false;
    for (unsigned i = 0; i < count; i++) {
        operands[i] = substitute(LLVMGetOperand(constant, i), replaced);
        changed |= operands[i] != LLVMGetOperand(constant, i);
    }
    LLVMValueRef result = changed ? build_like_constant(constant, operands, count) : constant;
    map_put(replaced, constant, result);
    return result;
}

void edit_replace_global(LLVMValueRef function, LLVMValueRef global, LLVMValueRef replacement)
{
    struct map replaced = {0};
    map_put(&replaced, global, replacement);
    struct list instructions = ir_instructions(function);
    build_at_entry(function);
    LIST_EACH (LLVMValueRef, instruction, instructions)
        for (unsigned i = 0; i < ir_operand_count(instruction); i++)
            if (LLVMIsAConstant(LLVMGetOperand(instruction, i)))
                LLVMSetOperand(instruction, i,
                               substitute(LLVMGetOperand(instruction, i), &replaced));
}

void edit_copy_attributes(LLVMValueRef from, LLVMValueRef to, LLVMAttributeIndex index)
{
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef attributes[count + 1];
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned i = 0; i < count; i++)
        LLVMAddAttributeAtIndex(to, index, attributes[i]);
}

LLVMValueRef edit_copy_signature(LLVMValueRef function, const char *name, struct map *copies)
{
    LLVMValueRef copy = build_function(name, LLVMGlobalGetValueType(function));
    edit_copy_attributes(function, copy, IR_FUNCTION);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        size_t length;
        const char *parameter_name = LLVMGetValueName2(LLVMGetParam(function, i), &length);
        LLVMSetValueName2(LLVMGetParam(copy, i), parameter_name, length);
        edit_copy_attributes(function, copy, i + 1);
        map_put(copies, LLVMGetParam(function, i), LLVMGetParam(copy, i));
    }
    return copy;
}

static LLVMValueRef copy_of(const struct map *copies, LLVMValueRef value)
{
    LLVMValueRef copy = map_get(copies, value);
    return copy ? copy : value;
}

static void connect_copy(LLVMValueRef original, const struct map *copies, const struct map *exits)
{
    LLVMValueRef copy = map_get(copies, original);
    if (LLVMIsAPHINode(original)) {
        for (unsigned i = 0; i < LLVMCountIncoming(original); i++) {
            LLVMBasicBlockRef from = map_get(copies, LLVMGetIncomingBlock(original, i));
            LLVMValueRef value = copy_of(copies, LLVMGetIncomingValue(original, i));
            if (from)
                LLVMAddIncoming(copy, &value, &from, 1);
        }
        return;
    }
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(original); i++) {
        LLVMValueRef operand = LLVMGetOperand(original, i), exit = map_get(exits, operand);
        LLVMSetOperand(copy, i, exit ? exit : copy_of(copies, operand));
    }
}

void edit_copy_blocks(LLVMValueRef function, const struct list *blocks, struct map *copies,
                      const struct map *exits)
{
    LIST_EACH (LLVMBasicBlockRef, block, *blocks) {
        LLVMBasicBlockRef copy = LLVMAppendBasicBlockInContext(ir.context, function, "");
        map_put(copies, block, copy);
        build_at_end(copy);
        EACH_INSTRUCTION (original, block) {
            LLVMValueRef instruction;
            if (LLVMIsAPHINode(original)) {
                instruction = LLVMBuildPhi(ir.builder, LLVMTypeOf(original), "");
            } else {
                instruction = LLVMInstructionClone(original);
                LLVMInsertIntoBuilder(ir.builder, instruction);
            }
            map_put(copies, original, instruction);
        }
    }
    LIST_EACH (LLVMBasicBlockRef, block, *blocks)
        EACH_INSTRUCTION (original, block)
            connect_copy(original, copies, exits);
}

LLVMValueRef edit_copy_function(LLVMValueRef function, const char *name)
{
    struct map copies = {0};
    struct list blocks = {0};
    LLVMValueRef copy = edit_copy_signature(function, name, &copies);
    EACH_BLOCK (block, function)
        list_add(&blocks, block);
    edit_copy_blocks(copy, &blocks, &copies, &(struct map){0});
    return copy;
}

void edit_move_body(LLVMValueRef from, LLVMValueRef to)
{
    for (LLVMBasicBlockRef block; (block = LLVMGetFirstBasicBlock(from));) {
        LLVMRemoveBasicBlockFromParent(block);
        LLVMAppendExistingBasicBlock(to, block);
    }
    for (unsigned i = 0; i < LLVMCountParams(from); i++) {
        size_t length;
        const char *name = LLVMGetValueName2(LLVMGetParam(from, i), &length);
        LLVMSetValueName2(LLVMGetParam(to, i), name, length);
        LLVMReplaceAllUsesWith(LLVMGetParam(from, i), LLVMGetParam(to, i));
    }
}

LLVMValueRef edit_vector_form(LLVMValueRef primitive, unsigned lanes)
{
    const char *name = scratch_format("%s.v%u", ir_name(primitive), lanes);
    LLVMValueRef form = LLVMGetNamedFunction(ir.module, name);
    if (form)
        return form;
    LLVMTypeRef type = LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(primitive)), lanes);
    form = LLVMAddFunction(ir.module, name, LLVMFunctionType(type, &type, 1, false));
    edit_copy_attributes(primitive, form, IR_FUNCTION);
    return form;
}
