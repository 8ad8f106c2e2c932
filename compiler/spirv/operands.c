// From ids to what they stand for.
#include "compiler/spirv/reader.h"

void spirv_require(const struct spirv_step *step, bool holds)
{
    if (!holds)
        spirv_fail(step->reader, "its operands and result do not fit one another");
}

struct spirv_entry *spirv_entry(struct spirv_reader *reader, uint32_t id)
{
    if (id >= reader->source.bound || !reader->source.entries[id].definition)
        spirv_fail(reader, "%%%u is not defined", id);
    return &reader->source.entries[id];
}

LLVMTypeRef spirv_type(struct spirv_reader *reader, uint32_t id)
{
    LLVMTypeRef type = spirv_entry(reader, id)->type;
    if (!type)
        spirv_fail(reader, "%%%u is not a type", id);
    return type;
}

LLVMValueRef spirv_value(struct spirv_reader *reader, uint32_t id)
{
    const struct spirv_entry *entry = spirv_entry(reader, id);
    LLVMValueRef value = entry->value;
    if (!value || (entry->owner && entry->owner != reader->function))
        value =
            entry->is_deferred ? spirv_translate(reader, reader->entry, entry->definition) : NULL;
    if (!value || !entry->definition->type || entry->definition->opcode == SpvOpFunction ||
        !LLVMTypeIsSized(LLVMTypeOf(value)))
        spirv_fail(reader, "%%%u cannot be used as a value here", id);
    return value;
}

uint64_t spirv_number(struct spirv_reader *reader, uint32_t id)
{
    LLVMValueRef value = spirv_value(reader, id);
    if (!LLVMIsAConstantInt(value))
        spirv_fail(reader, "%%%u must be an integer constant", id);
    return LLVMConstIntGetZExtValue(value);
}

LLVMTypeRef spirv_pointee(struct spirv_reader *reader, uint32_t pointer)
{
    uint32_t type = spirv_entry(reader, pointer)->definition->type;
    const struct spirv_instruction *definition =
        type ? spirv_entry(reader, type)->definition : NULL;
    if (!definition || definition->opcode != SpvOpTypePointer)
        spirv_fail(reader, "%%%u is not a pointer", pointer);
    LLVMTypeRef pointee = spirv_type(reader, definition->words[1]);
    if (!LLVMTypeIsSized(pointee))
        spirv_fail(reader, "what %%%u points to has no size", pointer);
    return spirv_stored_type(pointee);
}

uint32_t spirv_word(const struct spirv_step *step, unsigned index)
{
    if (index >= step->instruction->count)
        spirv_fail(step->reader, "it has too few operands");
    return step->instruction->words[index];
}

LLVMValueRef spirv_operand(const struct spirv_step *step, unsigned index)
{
    return spirv_value(step->reader, spirv_word(step, index));
}

LLVMValueRef spirv_operand_of(const struct spirv_step *step, unsigned index, LLVMTypeKind kind)
{
    LLVMValueRef value = spirv_operand(step, index);
    spirv_require(step, LLVMGetTypeKind(ir_element_type(LLVMTypeOf(value))) == kind);
    return value;
}

LLVMValueRef spirv_resized_operand(const struct spirv_step *step, unsigned index, unsigned bits)
{
    LLVMValueRef value = spirv_operand_of(step, index, LLVMIntegerTypeKind);
    return LLVMBuildIntCast2(step->builder, value, ir_integers_like(LLVMTypeOf(value), bits), false,
                             "");
}

const uint32_t *spirv_result_decoration(const struct spirv_step *step, SpvDecoration kind)
{
    return spirv_decoration(&step->reader->source, step->instruction->result, kind);
}
