#include "compiler/vectorise/whole_vectors.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/elementwise.h"
#include "compiler/vectorise/values.h"

LLVMTypeRef emit_whole_type(const struct emitter *emitter, LLVMTypeRef type)
{
    return LLVMVectorType(LLVMGetElementType(type), LLVMGetVectorSize(type) * emitter->lanes);
}

LLVMValueRef emit_repeat_lanes(LLVMValueRef vector, unsigned times)
{
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(vector)) * times;
    int indices[count];
    for (unsigned i = 0; i < count; i++)
        indices[i] = (int)(i / times);
    return build_shuffle(vector, NULL, indices, count);
}

LLVMValueRef emit_whole(struct emitter *emitter, LLVMValueRef value, unsigned part)
{
    unsigned size = LLVMGetVectorSize(LLVMTypeOf(value)), lanes = emitter->lanes;
    int indices[size * lanes];
    if (!shape_is_varying(emit_shape(emitter, value))) {
        for (unsigned i = 0; i < size * lanes; i++)
            indices[i] = (int)(i % size);
        return build_shuffle(emit_scalar(emitter, value, part, NULL), NULL, indices, size * lanes);
    }
    if (*emit_whole_slot(emitter, value, part))
        return *emit_whole_slot(emitter, value, part);
    for (unsigned i = 0; i < size * lanes; i++)
        indices[i] = (int)(i % size * lanes + i / size);
    return build_shuffle(build_concatenation(emit_slots(emitter, value, part), size), NULL, indices,
                         size * lanes);
}

static LLVMValueRef whole_shuffle(struct emitter *emitter, LLVMValueRef shuffle, unsigned part)
{
    unsigned from = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(shuffle, 0)));
    unsigned to = LLVMGetNumMaskElements(shuffle), lanes = emitter->lanes;
    int indices[to * lanes];
    for (unsigned i = 0; i < to * lanes; i++) {
        int index = LLVMGetMaskValue(shuffle, i % to);
        indices[i] = index < 0 ? -1 : (int)((index / from * lanes + i / to) * from + index % from);
    }
    return build_shuffle(emit_whole(emitter, LLVMGetOperand(shuffle, 0), part),
                         emit_whole(emitter, LLVMGetOperand(shuffle, 1), part), indices,
                         to * lanes);
}

static LLVMValueRef whole_insert(struct emitter *emitter, LLVMValueRef insert, unsigned part,
                                 int64_t component)
{
    unsigned size = LLVMGetVectorSize(LLVMTypeOf(insert)), count = size * emitter->lanes;
    LLVMValueRef element =
        emit_repeat_lanes(emit_vector(emitter, LLVMGetOperand(insert, 1), part, 0), size);
    int indices[count];
    for (unsigned i = 0; i < count; i++)
        indices[i] = (int)(i % size == component ? count + i : i);
    return build_shuffle(emit_whole(emitter, LLVMGetOperand(insert, 0), part), element, indices,
                         count);
}

LLVMValueRef emit_whole_instruction(struct emitter *emitter, LLVMValueRef instruction,
                                    unsigned part)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    LLVMOpcode opcode = ir_opcode(instruction);
    int64_t component;
    if (opcode == LLVMShuffleVector)
        return whole_shuffle(emitter, instruction, part);
    if (opcode == LLVMInsertElement)
        return ir_constant(LLVMGetOperand(instruction, 2), &component)
                   ? whole_insert(emitter, instruction, part, component)
                   : NULL;
    if (opcode == LLVMExtractValue ||
        (ir_is_division(instruction) && !LLVMIsAConstant(LLVMGetOperand(instruction, 1))))
        return NULL;
    LLVMValueRef operands[ir_operand_count(instruction)];
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (ir_is_vector(LLVMTypeOf(operand))) {
            operands[i] = emit_whole(emitter, operand, part);
            continue;
        }
        operands[i] = emit_vector(emitter, operand, part, 0);
        if (opcode != LLVMBitCast)
            operands[i] = emit_repeat_lanes(operands[i], LLVMGetVectorSize(type));
    }
    return emit_elementwise(instruction, operands, emit_whole_type(emitter, type));
}
