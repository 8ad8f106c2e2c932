// Scalars and vectors, treated alike.
#include "compiler/spirv/reader.h"

LLVMTypeRef spirv_element(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

unsigned spirv_width(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

unsigned spirv_bits(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(spirv_element(type))) {
    case LLVMIntegerTypeKind:
        return LLVMGetIntTypeWidth(spirv_element(type));
    case LLVMHalfTypeKind:
        return 16;
    case LLVMFloatTypeKind:
        return 32;
    case LLVMDoubleTypeKind:
        return 64;
    default:
        return 0;
    }
}

bool spirv_is_real(LLVMTypeRef type)
{
    return spirv_bits(type) && LLVMGetTypeKind(spirv_element(type)) != LLVMIntegerTypeKind;
}

LLVMTypeRef spirv_vector(LLVMTypeRef element, unsigned width)
{
    return width > 1 ? LLVMVectorType(element, width) : element;
}

LLVMTypeRef spirv_integers(LLVMTypeRef shape, unsigned bits)
{
    return spirv_vector(LLVMIntTypeInContext(LLVMGetTypeContext(shape), bits), spirv_width(shape));
}

LLVMValueRef spirv_int(const struct spirv_reader *reader, uint32_t number)
{
    return LLVMConstInt(LLVMInt32TypeInContext(reader->context), number, false);
}

LLVMValueRef spirv_component(const struct spirv_step *step, LLVMValueRef vector, unsigned index)
{
    unsigned width = spirv_width(LLVMTypeOf(vector));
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
    spirv_require(step, spirv_bits(element) && spirv_width(element) == 1);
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
