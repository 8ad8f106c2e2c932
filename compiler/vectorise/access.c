#include "compiler/vectorise/access.h"

#include "compiler/target/target.h"

static bool is_worth_shuffling(LLVMValueRef instruction, unsigned lanes, unsigned factor)
{
    unsigned components = ir_component_count(ir_access_type(instruction));
    if (factor < components || factor > 16 || factor - components >= lanes)
        return false;
    if (ir_opcode(instruction) == LLVMStore && factor > components)
        return target_get()->has_mask_registers && factor <= 4 * components;
    return factor <= (lanes >= 16 ? 8 : 4) * components;
}

struct access access_classify(LLVMValueRef instruction, unsigned lanes, int64_t stride)
{
    LLVMTypeRef type = ir_access_type(instruction);
    int64_t size = (int64_t)ir_size(ir_element_type(type));
    unsigned components = ir_component_count(type);
    bool is_load = ir_opcode(instruction) == LLVMLoad;
    if (!stride)
        return (struct access){.kind = ACCESS_SCALAR};
    if (stride == size || stride == -size)
        return (struct access){.kind = ACCESS_CONSECUTIVE};
    if (stride > 0 && stride < 1024 && stride % size == 0 &&
        is_worth_shuffling(instruction, lanes, (unsigned)(stride / size)))
        return (struct access){ACCESS_STRIDED, (unsigned)(stride / size)};
    bool has_instruction = is_load ? target_get()->has_gather : target_get()->has_scatter;
    bool is_native = has_instruction && size >= 4 && lanes >= 4 && components < 4;
    return (struct access){.kind = is_native ? ACCESS_GATHER : ACCESS_PIECEWISE};
}

bool access_can_widen(LLVMValueRef instruction)
{
    LLVMTypeRef type = ir_access_type(instruction), element = ir_element_type(type);
    LLVMOpcode opcode = ir_opcode(instruction);
    return (opcode == LLVMLoad || opcode == LLVMStore) && !ir_is_atomic(instruction) &&
           !ir_is_aggregate(type) && ir_bits(element) == 8 * ir_size(element) &&
           ir_size(element) <= 8 && ir_size(type) <= 128;
}

bool access_can_combine(const struct shapes *shapes, LLVMValueRef atomic)
{
    if (ir_opcode(atomic) != LLVMAtomicRMW || !ir_is_integer(LLVMTypeOf(atomic)) ||
        shapes_of(shapes, ir_address(atomic))->stride[AXIS_LANE])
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
