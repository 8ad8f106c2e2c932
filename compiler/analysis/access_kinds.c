#include "compiler/analysis/access_kinds.h"

#include "compiler/target/target.h"

struct access_type access_of(LLVMValueRef instruction)
{
    LLVMTypeRef type = ir_access_type(instruction);
    return (struct access_type){ir_opcode(instruction) == LLVMLoad, ir_component_count(type),
                                (unsigned)ir_size(ir_element_type(type))};
}

struct access_type access_packed(struct access_type type)
{
    unsigned bytes = type.components * type.element_size;
    return bytes == 2 || bytes == 4 ? (struct access_type){type.is_load, 1, bytes} : type;
}

static bool is_worth_shuffling(struct access_type type, unsigned lanes, unsigned factor)
{
    if (factor < type.components || factor > 16 || factor - type.components >= lanes)
        return false;
    if (!type.is_load && factor > type.components)
        return target_get()->has_mask_registers && factor <= 4 * type.components;
    return factor <= (lanes >= 16 ? 8 : 4) * type.components;
}

static struct access scattered(struct access_type type, unsigned lanes)
{
    bool has_instruction = type.is_load ? target_get()->has_gather : target_get()->has_scatter;
    if (!has_instruction || lanes < 4 || type.components > 2 || type.element_size < 4)
        return (struct access){ACCESS_PIECEWISE, type, 0};
    if (type.components * type.element_size == 8)
        type = (struct access_type){type.is_load, 1, 8};
    return (struct access){ACCESS_GATHER, type, 0};
}

struct access access_classify(struct access_type type, unsigned lanes, int64_t stride)
{
    struct access_type packed = access_packed(type);
    if (!stride)
        return (struct access){ACCESS_SCALAR, type, 0};
    if (stride == SHAPE_IRREGULAR)
        return scattered(packed, lanes);
    type = stride % packed.element_size ? type : packed;
    int64_t size = type.element_size;
    if (stride == size || stride == -size)
        return (struct access){ACCESS_CONSECUTIVE, type, 0};
    if (stride > 0 && stride < 1024 && stride % size == 0 &&
        is_worth_shuffling(type, lanes, (unsigned)(stride / size)))
        return (struct access){ACCESS_STRIDED, type, (unsigned)(stride / size)};
    return scattered(packed, lanes);
}

bool access_can_widen(LLVMValueRef instruction)
{
    LLVMTypeRef type = ir_access_type(instruction), element = ir_element_type(type);
    LLVMOpcode opcode = ir_opcode(instruction);
    return (opcode == LLVMLoad || opcode == LLVMStore) && !ir_is_atomic(instruction) &&
           !ir_is_aggregate(type) && ir_bits(element) == 8 * ir_size(element) &&
           (!ir_is_vector(type) || (LLVMGetVectorSize(type) > 1 && !ir_is_pointer(element))) &&
           ir_size(element) <= 8 && ir_size(type) <= 128;
}

bool access_is_associative(LLVMValueRef atomic)
{
    if (ir_opcode(atomic) != LLVMAtomicRMW || !ir_is_integer(LLVMTypeOf(atomic)))
        return false;
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpOr:
    case LLVMAtomicRMWBinOpXor:
    case LLVMAtomicRMWBinOpMax:
    case LLVMAtomicRMWBinOpMin:
    case LLVMAtomicRMWBinOpUMax:
    case LLVMAtomicRMWBinOpUMin:
        return true;
    default:
        return false;
    }
}

LLVMAtomicRMWBinOp access_combining(LLVMAtomicRMWBinOp operation)
{
    return operation == LLVMAtomicRMWBinOpSub ? LLVMAtomicRMWBinOpAdd : operation;
}

bool access_can_combine(const struct shapes *shapes, LLVMValueRef atomic)
{
    return kernel_may(shapes->kernel, WEFT_OPT_COMBINE_ATOMICS) && access_is_associative(atomic) &&
           !shapes_of(shapes, ir_address(atomic))->stride[AXIS_LANE];
}

bool access_is_whole(const struct shapes *shapes, LLVMValueRef instruction)
{
    return shapes_is_whole(shapes, ir_access_type(instruction)) &&
           shape_likely(shapes_of(shapes, ir_address(instruction)));
}

struct access access_classify_whole(struct access_type type, int64_t stride)
{
    bool is_dense = stride == (int64_t)type.components * type.element_size;
    return (struct access){is_dense ? ACCESS_CONSECUTIVE : ACCESS_PIECEWISE, type, 0};
}
