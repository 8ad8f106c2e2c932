#include "compiler/vectorise/atomics.h"

#include "compiler/analysis/access_kinds.h"
#include "compiler/ir/build.h"
#include "compiler/vectorise/memory/addresses.h"
#include "compiler/vectorise/values.h"

static LLVMValueRef identity(LLVMAtomicRMWBinOp operation, LLVMTypeRef type)
{
    int64_t highest = (int64_t)(UINT64_MAX >> (65 - ir_bits(ir_element_type(type))));
    switch (operation) {
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpUMin:
        return LLVMConstAllOnes(type);
    case LLVMAtomicRMWBinOpMin:
        return build_integer(type, highest);
    case LLVMAtomicRMWBinOpMax:
        return build_integer(type, -highest - 1);
    default:
        return LLVMConstNull(type);
    }
}

// Moves the lanes up by `distance`, and fills those below with the identity.
static LLVMValueRef shifted(LLVMAtomicRMWBinOp operation, LLVMValueRef vector, unsigned distance)
{
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(vector));
    return LLVMBuildShuffleVector(ir.builder, identity(operation, LLVMTypeOf(vector)), vector,
                                  build_steps(ir.i32, lanes, lanes - distance, 1), "");
}

static LLVMValueRef inclusive_scan(LLVMAtomicRMWBinOp operation, LLVMValueRef vector)
{
    for (unsigned distance = 1; distance < LLVMGetVectorSize(LLVMTypeOf(vector)); distance *= 2)
        vector = build_update(operation, shifted(operation, vector, distance), vector);
    return vector;
}

// The shape of an atomic on this address: one for each distinct address.
static struct shape sharing(const struct emitter *emitter, LLVMValueRef address)
{
    struct shape shape = *emit_shape(emitter, address);
    for (unsigned axis = 0; axis < AXIS_COUNT; axis++)
        shape.stride[axis] = shape.stride[axis] ? SHAPE_IRREGULAR : 0;
    return shape;
}

static LLVMValueRef update_memory(struct emitter *emitter, LLVMValueRef atomic,
                                  const struct shape *shape, unsigned home, LLVMValueRef total)
{
    LLVMValueRef address = emit_scalar(emitter, ir_address(atomic), home, NULL);
    LLVMValueRef needed = emit_is_needed(emitter, shape, home);
    if (needed)
        address = build_select(needed, address,
                               emit_sink(emitter, LLVMTypeOf(address), LLVMTypeOf(total)));
    return build_copy(atomic, (LLVMValueRef[]){address, total});
}

void emit_combined_atomic(struct emitter *emitter, LLVMValueRef atomic)
{
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(atomic);
    LLVMAtomicRMWBinOp combining = access_combining(operation);
    LLVMValueRef none = identity(combining, emit_wide_type(emitter, LLVMTypeOf(atomic), 0));
    struct shape shape = sharing(emitter, ir_address(atomic));
    unsigned lanes = emitter->lanes;
    bool needs_old = LLVMGetFirstUse(atomic);
    kernel_note(emitter->shapes->kernel, WEFT_OPT_COMBINE_ATOMICS);
    EACH_PART (home, emitter, &shape) {
        LLVMValueRef total = none, earlier[emitter->parts];
        for (unsigned part = home; part < emitter->parts; part++) {
            if (emit_home(emitter, &shape, part) != home)
                continue;
            LLVMValueRef own = emit_vector(emitter, LLVMGetOperand(atomic, 1), part, 0);
            if (emitter->mask.parts)
                own = build_select(emitter->mask.parts[part], own, none);
            if (needs_old) {
                own = inclusive_scan(combining, own);
                earlier[part] = build_update(combining, total, shifted(combining, own, 1));
                own = build_slice(own, lanes, (int)lanes - 1, 0);
            }
            total = build_update(combining, total, own);
        }
        total = build_component(needs_old ? total : inclusive_scan(combining, total), lanes - 1);
        LLVMValueRef old = build_splat(update_memory(emitter, atomic, &shape, home, total), lanes);
        for (unsigned part = home; needs_old && part < emitter->parts; part++)
            if (emit_home(emitter, &shape, part) == home)
                *emit_slots(emitter, atomic, part) = build_update(operation, old, earlier[part]);
    }
}
