#include "compiler/passes/memory/interleave.h"

#include "compiler/ir/build.h"

unsigned interleave_granule(const struct array_uses *array)
{
    if (array->escapes)
        return 0;
    unsigned votes[9] = {0}, granule = 1;
    LIST_EACH (LLVMValueRef, access, array->accesses) {
        LLVMTypeRef type = ir_access_type(access), element = ir_element_type(type);
        if (ir_is_aggregate(type) || ir_is_atomic(access) || ir_size(element) > 8 ||
            ir_bits(element) != 8 * ir_size(element) ||
            (ir_is_vector(type) && ir_is_pointer(element)))
            return 0;
        votes[ir_size(element)]++;
    }
    for (unsigned size = 2; size <= 8; size *= 2)
        granule = votes[size] >= votes[granule] ? size : granule;
    for (unsigned i = 0; i < array->accesses.count;) {
        LLVMValueRef access = array->accesses.items[i];
        unsigned bytes = ir_bits(ir_access_type(access)) / 8, alignment = LLVMGetAlignment(access);
        bool fits =
            bytes < granule ? alignment >= bytes : alignment >= granule && !(bytes % granule);
        granule = fits ? granule : granule / 2;
        i = fits ? i + 1 : 0;
    }
    return granule;
}

static LLVMValueRef interleaved_address(const struct interleaving *layout, LLVMValueRef offset,
                                        bool within_granule)
{
    LLVMValueRef own = build_binary_constant(LLVMMul, layout->slot, layout->granule);
    if (within_granule) {
        own = build_advance(own, build_binary_constant(LLVMAnd, offset, layout->granule - 1));
        offset = build_binary_constant(LLVMAnd, offset, -(int64_t)layout->granule);
    }
    LLVMValueRef row = LLVMBuildNSWMul(ir.builder, offset, layout->count, "");
    LLVMValueRef total = LLVMBuildNSWAdd(ir.builder, row, own, "");
    return build_advance(layout->base, build_resize(total, ir.i64, true));
}

static LLVMValueRef reinterpret(LLVMValueRef value, LLVMTypeRef type)
{
    if (ir_is_pointer(LLVMTypeOf(value)))
        value = build_cast(LLVMPtrToInt, value, ir.i64);
    if (ir_is_pointer(type))
        return build_cast(LLVMIntToPtr, build_cast(LLVMBitCast, value, ir.i64), type);
    return build_cast(LLVMBitCast, value, type);
}

void interleave_access(struct array_uses *array, const struct interleaving *layout,
                       LLVMValueRef access)
{
    LLVMValueRef offset = array_uses_offset(array, ir_address(access));
    LLVMTypeRef type = ir_access_type(access), piece = ir_element_type(type);
    unsigned count = ir_bits(type) / 8 / layout->granule;
    bool is_load = ir_opcode(access) == LLVMLoad;
    build_before(access);
    if (count <= 1) {
        LLVMSetOperand(access, !is_load, interleaved_address(layout, offset, !count));
        if (LLVMGetAlignment(access) > layout->granule)
            LLVMSetAlignment(access, layout->granule);
        return;
    }
    if (ir_size(piece) != layout->granule)
        piece = LLVMIntTypeInContext(ir.context, 8 * layout->granule);
    LLVMTypeRef pieces_type = LLVMVectorType(piece, count);
    LLVMValueRef pieces[count];
    LLVMValueRef stored = is_load ? NULL : reinterpret(LLVMGetOperand(access, 0), pieces_type);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef address = interleaved_address(
            layout, build_advance_constant(offset, (int64_t)i * layout->granule), false);
        pieces[i] = is_load ? build_load(piece, address, layout->granule)
                            : build_store(build_component(stored, i), address, layout->granule);
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access,
                               reinterpret(build_from_components(pieces_type, pieces), type));
    LLVMInstructionEraseFromParent(access);
}
