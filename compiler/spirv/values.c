// Scalars and vectors, treated alike.
#include "compiler/spirv/reader.h"

LLVMValueRef spirv_int(const struct spirv_reader *reader, uint32_t number)
{
    return LLVMConstInt(LLVMInt32TypeInContext(reader->context), number, false);
}

LLVMValueRef spirv_component(const struct spirv_step *step, LLVMValueRef vector, unsigned index)
{
    unsigned width = ir_element_count(LLVMTypeOf(vector));
    spirv_require(step, index < width);
    if (width == 1)
        return vector;
    return LLVMBuildExtractElement(step->builder, vector, spirv_int(step->reader, index), "");
}

LLVMValueRef spirv_join(const struct spirv_step *step, LLVMValueRef *components, unsigned width)
{
    if (width == 1)
        return components[0];
    LLVMTypeRef element = LLVMTypeOf(components[0]);
    spirv_require(step, ir_element_bits(element) && ir_element_count(element) == 1);
    LLVMValueRef vector = LLVMGetPoison(LLVMVectorType(element, width));
    for (unsigned i = 0; i < width; i++) {
        spirv_require(step, LLVMTypeOf(components[i]) == element);
        vector = LLVMBuildInsertElement(step->builder, vector, components[i],
                                        spirv_int(step->reader, i), "");
    }
    return vector;
}

LLVMValueRef spirv_splat(const struct spirv_step *step, LLVMValueRef scalar, unsigned width)
{
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    for (unsigned i = 0; i < SPIRV_MAX_COMPONENTS; i++)
        components[i] = scalar;
    return spirv_join(step, components, width);
}

LLVMTypeRef spirv_stored_type(LLVMTypeRef type)
{
    return ir_element_bits(type) == 1 ? ir_integers_like(type, 8) : type;
}

LLVMValueRef spirv_as(const struct spirv_step *step, LLVMValueRef value, LLVMTypeRef type)
{
    LLVMTypeRef own = LLVMTypeOf(value);
    if (own != type && spirv_stored_type(own) == type)
        return LLVMBuildZExt(step->builder, value, type, "");
    if (own != type && spirv_stored_type(type) == own)
        return LLVMBuildIsNotNull(step->builder, value, "");
    return value;
}

LLVMValueRef spirv_as_stored(const struct spirv_step *step, LLVMValueRef value)
{
    return spirv_as(step, value, spirv_stored_type(LLVMTypeOf(value)));
}
