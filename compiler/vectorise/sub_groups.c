#include "compiler/vectorise/sub_groups.h"

#include "compiler/builtins/primitives.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/vectorise/values.h"

static unsigned literal(LLVMValueRef call, unsigned operand)
{
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, operand));
}

static LLVMValueRef operand_vector(struct emitter *emitter, LLVMValueRef call, unsigned operand,
                                   unsigned part)
{
    return emit_vector(emitter, LLVMGetOperand(call, operand), part, 0);
}

static LLVMValueRef build_ballot(struct emitter *emitter, LLVMValueRef call, unsigned part)
{
    LLVMValueRef votes =
        build_compare_constant(LLVMIntNE, operand_vector(emitter, call, 0, part), 0);
    votes = build_both(emitter->mask.parts ? emitter->mask.parts[part] : NULL, votes);
    return build_resize(emit_mask_bits(votes), ir.i64, false);
}

// Code generation turns this pattern into one permutation, where the CPU has it. LLVM 22 can crash
// on it where the values are narrower than the indices, so those are widened.
static LLVMValueRef permute(LLVMValueRef values, LLVMValueRef lanes)
{
    LLVMTypeRef type = LLVMTypeOf(values);
    unsigned count = LLVMGetVectorSize(type), bits = ir_bits(ir_element_type(type));
    LLVMTypeRef integers = LLVMVectorType(LLVMIntTypeInContext(ir.context, bits), count);
    LLVMTypeRef words = bits < 32 ? LLVMTypeOf(lanes) : integers;
    values = build_resize(build_cast(LLVMBitCast, values, integers), words, false);
    values = LLVMBuildFreeze(ir.builder, values, "");
    LLVMValueRef picked[count];
    for (unsigned lane = 0; lane < count; lane++)
        picked[lane] =
            LLVMBuildExtractElement(ir.builder, values, build_component(lanes, lane), "");
    return build_cast(LLVMBitCast,
                      build_resize(build_from_components(words, picked), integers, false), type);
}

static LLVMValueRef build_permutation(struct emitter *emitter, LLVMValueRef call, unsigned part)
{
    bool is_broadcast = !shape_is_varying(emit_shape(emitter, call));
    LLVMValueRef values = LLVMBuildFreeze(ir.builder, operand_vector(emitter, call, 0, part), "");
    LLVMValueRef lanes = is_broadcast ? emit_scalar(emitter, LLVMGetOperand(call, 1), part, NULL)
                                      : operand_vector(emitter, call, 1, part);
    lanes =
        build_binary_constant(LLVMAnd, LLVMBuildFreeze(ir.builder, lanes, ""), emitter->lanes - 1);
    return is_broadcast ? LLVMBuildExtractElement(ir.builder, values, lanes, "")
                        : permute(values, lanes);
}

static LLVMValueRef combine(unsigned operation, LLVMValueRef left, LLVMValueRef right)
{
    static const LLVMAtomicRMWBinOp updates[][2] = {
        [OPERATION_ADD] = {LLVMAtomicRMWBinOpAdd, LLVMAtomicRMWBinOpFAdd},
        [OPERATION_MIN] = {LLVMAtomicRMWBinOpMin, LLVMAtomicRMWBinOpFMin},
        [OPERATION_MAX] = {LLVMAtomicRMWBinOpMax, LLVMAtomicRMWBinOpFMax},
        [OPERATION_UNSIGNED_MIN] = {LLVMAtomicRMWBinOpUMin},
        [OPERATION_UNSIGNED_MAX] = {LLVMAtomicRMWBinOpUMax},
        [OPERATION_AND] = {LLVMAtomicRMWBinOpAnd},
        [OPERATION_OR] = {LLVMAtomicRMWBinOpOr},
        [OPERATION_XOR] = {LLVMAtomicRMWBinOpXor},
    };
    bool is_floating = ir_is_floating(LLVMTypeOf(left));
    if (operation == OPERATION_MUL)
        return build_binary(is_floating ? LLVMFMul : LLVMMul, left, right);
    return build_update(updates[operation][is_floating], left, right);
}

// Moves the lanes up by `distance`, and fills those below from `identity`.
static LLVMValueRef shifted(LLVMValueRef values, LLVMValueRef identity, unsigned distance)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(values));
    return LLVMBuildShuffleVector(ir.builder, identity, values,
                                  build_steps(ir.i32, lanes, lanes - distance, 1), "");
}

static LLVMValueRef reduce(unsigned operation, LLVMValueRef values)
{
    for (unsigned half = LLVMGetVectorSize(LLVMTypeOf(values)) / 2; half; half /= 2)
        values = combine(operation, build_slice(values, half, 0, 1),
                         build_slice(values, half, (int)half, 1));
    return build_component(values, 0);
}

static LLVMValueRef reduce_clusters(unsigned operation, LLVMValueRef values, LLVMValueRef sizes)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(values));
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
        int partners[lanes];
        for (unsigned lane = 0; lane < lanes; lane++)
            partners[lane] = (int)(lane ^ distance);
        values = build_select(
            build_compare_constant(LLVMIntUGT, sizes, distance),
            combine(operation, values, build_shuffle(values, NULL, partners, lanes)), values);
    }
    return values;
}

static LLVMValueRef build_combination(struct emitter *emitter, LLVMValueRef call, unsigned part)
{
    unsigned operation = literal(call, COMBINE_OPERATION), extent = literal(call, COMBINE_EXTENT);
    LLVMValueRef values = operand_vector(emitter, call, COMBINE_VALUE, part);
    LLVMValueRef identity = operand_vector(emitter, call, COMBINE_IDENTITY, part);
    if (emitter->mask.parts)
        values = build_select(emitter->mask.parts[part], values, identity);
    if (extent == EXTENT_ALL)
        return reduce(operation, values);
    if (extent == EXTENT_CLUSTER)
        return reduce_clusters(operation, values,
                               operand_vector(emitter, call, COMBINE_CLUSTER, part));
    for (unsigned distance = 1; distance < emitter->lanes; distance *= 2)
        values = combine(operation, shifted(values, identity, distance), values);
    return extent == EXTENT_INCLUSIVE ? values : shifted(values, identity, 1);
}

void emit_sub_group_primitive(struct emitter *emitter, LLVMValueRef call)
{
    for (unsigned part = 0; part < emitter->parts; part++) {
        LLVMValueRef result = ir_calls(call, PRIMITIVE_BALLOT) ? build_ballot(emitter, call, part)
                              : ir_calls_intrinsic(call, PRIMITIVE_SHUFFLE)
                                  ? build_permutation(emitter, call, part)
                                  : build_combination(emitter, call, part);
        *emit_slots(emitter, call, part) = result;
    }
}
