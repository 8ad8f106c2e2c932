#include "compiler/ir/types.h"

bool ir_is_integer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind;
}

bool ir_is_pointer(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

bool ir_is_vector(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

bool ir_is_aggregate(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind;
}

bool ir_is_floating(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(ir_element_type(type));
    return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

LLVMTypeRef ir_element_type(LLVMTypeRef type)
{
    return ir_is_vector(type) ? LLVMGetElementType(type) : type;
}

unsigned ir_element_count(LLVMTypeRef type)
{
    return ir_is_vector(type) ? LLVMGetVectorSize(type) : 1;
}

unsigned ir_element_bits(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(ir_element_type(type))) {
    case LLVMIntegerTypeKind:
        return LLVMGetIntTypeWidth(ir_element_type(type));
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

LLVMTypeRef ir_vector_type(LLVMTypeRef element, unsigned count)
{
    return count > 1 ? LLVMVectorType(element, count) : element;
}

LLVMTypeRef ir_shaped_like(LLVMTypeRef element, LLVMTypeRef shape)
{
    return ir_is_vector(shape) ? LLVMVectorType(element, LLVMGetVectorSize(shape)) : element;
}

LLVMTypeRef ir_integers_like(LLVMTypeRef shape, unsigned bits)
{
    return ir_shaped_like(LLVMIntTypeInContext(LLVMGetTypeContext(shape), bits), shape);
}
