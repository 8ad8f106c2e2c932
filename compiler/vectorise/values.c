#include "compiler/vectorise/values.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/elementwise.h"

static unsigned coordinate(const struct emitter *emitter, unsigned part, enum axis axis)
{
    unsigned columns = emitter->shapes->tile.extent[AXIS_COLUMN];
    return axis == AXIS_COLUMN ? part % columns : part / columns;
}

unsigned emit_home(const struct emitter *emitter, const struct shape *shape, unsigned part)
{
    unsigned column = coordinate(emitter, part, AXIS_COLUMN);
    return (shape->stride[AXIS_COLUMN] == SHAPE_IRREGULAR ? column : 0) +
           (shape->stride[AXIS_ROW] == SHAPE_IRREGULAR ? part - column : 0);
}

int64_t emit_part_offset(const struct emitter *emitter, const struct shape *shape, unsigned part)
{
    uint64_t offset = 0;
    for (unsigned axis = AXIS_COLUMN; axis < AXIS_COUNT; axis++)
        if (shape->stride[axis] != SHAPE_IRREGULAR)
            offset += (uint64_t)shape->stride[axis] * coordinate(emitter, part, axis);
    return (int64_t)offset;
}

LLVMTypeRef emit_wide_type(const struct emitter *emitter, LLVMTypeRef type, unsigned component)
{
    return LLVMVectorType(ir_component_type(type, component), emitter->lanes);
}

unsigned emit_slot_count(const struct emitter *emitter, LLVMValueRef value)
{
    return shape_is_varying(emit_shape(emitter, value)) ? ir_component_count(LLVMTypeOf(value)) : 1;
}

LLVMValueRef *emit_slots(struct emitter *emitter, LLVMValueRef value, unsigned part)
{
    size_t count = emit_slot_count(emitter, value);
    LLVMValueRef *slots = map_get(&emitter->values, value);
    if (!slots) {
        slots = SCRATCH_NEW(LLVMValueRef, count * emitter->parts + 1);
        map_put(&emitter->values, value, (void *)slots);
    }
    return slots + count * emit_home(emitter, emit_shape(emitter, value), part);
}

static LLVMTypeRef offset_type(LLVMTypeRef type)
{
    return ir_is_pointer(type) ? ir.i64 : type;
}

// What an induction variable has added to its initial value so far.
static LLVMValueRef progress(struct emitter *emitter, LLVMValueRef phi, LLVMValueRef initial,
                             unsigned part)
{
    LLVMValueRef now = *emit_slots(emitter, phi, part);
    LLVMValueRef start =
        emit_scalar(emitter, initial, emit_home(emitter, emit_shape(emitter, phi), part), NULL);
    if (ir_is_pointer(LLVMTypeOf(phi)))
        return LLVMBuildPtrDiff2(ir.builder, ir.i8, now, start, "");
    return build_binary(LLVMSub, now, start);
}

static LLVMValueRef initial_value(const struct emitter *emitter, LLVMValueRef phi)
{
    return cfg_initial_value(cfg_block_of(emitter->shapes->cfg, phi)->loop, phi);
}

// An inexact value may have wrapped between lanes, so it is computed again from exact ones.
static LLVMValueRef scalar(struct emitter *emitter, LLVMValueRef value, unsigned part,
                           LLVMValueRef lane, struct map *built)
{
    if (LLVMIsAConstant(value) || !map_get(&emitter->values, value))
        return value;
    const struct shape *shape = emit_shape(emitter, value);
    LLVMValueRef result = *emit_slots(emitter, value, part);
    int64_t offset = emit_part_offset(emitter, shape, part);
    bool is_later_lane = lane && shape->stride[AXIS_LANE];
    if (shape_is_exact(shape) || (!offset && !is_later_lane)) {
        result = build_advance_constant(result, offset);
        if (!is_later_lane)
            return result;
        lane = build_resize(lane, offset_type(LLVMTypeOf(value)), false);
        return build_advance(result,
                             build_binary_constant(LLVMMul, lane, shape->stride[AXIS_LANE]));
    }
    if ((result = map_get(built, value)))
        return result;
    if (LLVMIsAPHINode(value)) {
        LLVMValueRef initial = initial_value(emitter, value);
        result = build_advance(scalar(emitter, initial, part, lane, built),
                               progress(emitter, value, initial, part));
    } else {
        LLVMValueRef operands[ir_operand_count(value)];
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            operands[i] = scalar(emitter, LLVMGetOperand(value, i), part, lane, built);
        result = build_speculative_copy(value, operands);
    }
    map_put(built, value, result);
    return result;
}

LLVMValueRef emit_scalar(struct emitter *emitter, LLVMValueRef value, unsigned part,
                         LLVMValueRef lane)
{
    return scalar(emitter, value, part, lane, &(struct map){0});
}

static LLVMValueRef linear_vector(struct emitter *emitter, LLVMValueRef value, unsigned part,
                                  struct map *built)
{
    const struct shape *shape = emit_shape(emitter, value);
    int64_t stride = shape->stride[AXIS_LANE];
    if (shape_is_exact(shape) || !stride) {
        // From the home part, so that the parts share one broadcast.
        bool from_home = stride && emit_part_offset(emitter, shape, part);
        LLVMValueRef first = build_splat(
            emit_scalar(emitter, value, from_home ? emit_home(emitter, shape, part) : part, NULL),
            emitter->lanes);
        if (!stride)
            return first;
        return build_advance(first, build_steps(offset_type(LLVMTypeOf(value)), emitter->lanes,
                                                emit_part_offset(emitter, shape, part), stride));
    }
    LLVMValueRef result = map_get(built, value);
    if (result)
        return result;
    if (LLVMIsAPHINode(value)) {
        LLVMValueRef initial = initial_value(emitter, value);
        result =
            build_advance(linear_vector(emitter, initial, part, built),
                          build_splat(progress(emitter, value, initial, part), emitter->lanes));
    } else {
        LLVMValueRef operands[ir_operand_count(value)];
        for (unsigned i = 0; i < ir_operand_count(value); i++)
            operands[i] = linear_vector(emitter, LLVMGetOperand(value, i), part, built);
        result = emit_elementwise(value, operands, emit_wide_type(emitter, LLVMTypeOf(value), 0));
    }
    map_put(built, value, result);
    return result;
}

LLVMValueRef emit_vector(struct emitter *emitter, LLVMValueRef value, unsigned part,
                         unsigned component)
{
    const struct shape *shape = emit_shape(emitter, value);
    if (emit_is_whole(emitter, value) && *emit_whole_slot(emitter, value, part))
        return build_slice(*emit_whole_slot(emitter, value, part), emitter->lanes, (int)component,
                           (int)LLVMGetVectorSize(LLVMTypeOf(value)));
    if (shape_is_varying(shape))
        return emit_slots(emitter, value, part)[component];
    if (shape->stride[AXIS_LANE])
        return linear_vector(emitter, value, part, &(struct map){0});
    return build_splat(build_component(emit_scalar(emitter, value, part, NULL), component),
                       emitter->lanes);
}

LLVMValueRef emit_mask(const struct emitter *emitter, const struct shape *shape, unsigned part)
{
    if (!emitter->mask.parts)
        return NULL;
    LLVMValueRef mask = emitter->mask.parts[part];
    for (unsigned other = part + 1; other < emitter->parts; other++)
        if (emit_home(emitter, shape, other) == part)
            mask = build_binary(LLVMOr, mask, emitter->mask.parts[other]);
    return mask;
}

LLVMValueRef emit_all_lanes(const struct emitter *emitter)
{
    return LLVMConstAllOnes(LLVMVectorType(ir.i1, emitter->lanes));
}

LLVMValueRef emit_mask_bits(LLVMValueRef mask)
{
    return build_cast(LLVMBitCast, mask,
                      LLVMIntTypeInContext(ir.context, LLVMGetVectorSize(LLVMTypeOf(mask))));
}

LLVMValueRef emit_mask_word(LLVMValueRef mask)
{
    return build_resize(emit_mask_bits(mask),
                        LLVMGetVectorSize(LLVMTypeOf(mask)) > 32 ? ir.i64 : ir.i32, false);
}

LLVMValueRef emit_first_lane(LLVMValueRef mask)
{
    return build_resize(build_operation("llvm.cttz", emit_mask_word(mask), LLVMConstNull(ir.i1)),
                        ir.i32, false);
}

LLVMValueRef emit_any(LLVMValueRef mask)
{
    return build_compare_constant(LLVMIntNE, emit_mask_bits(mask), 0);
}

LLVMValueRef emit_any_part(const struct emitter *emitter, const LLVMValueRef *masks)
{
    LLVMValueRef mask = masks[0];
    for (unsigned part = 1; part < emitter->parts; part++)
        mask = build_binary(LLVMOr, mask, masks[part]);
    return emit_any(mask);
}

LLVMValueRef emit_is_needed(const struct emitter *emitter, const struct shape *shape, unsigned part)
{
    bool is_shared_by_all = !emit_home(emitter, shape, emitter->parts - 1);
    if (!emitter->mask.parts || emitter->mask.has_first_lane ||
        (is_shared_by_all && !emitter->mask.may_be_empty))
        return NULL;
    return emit_any(emit_mask(emitter, shape, part));
}

void emit_note(const struct emitter *emitter, LLVMValueRef instruction, const char *what,
               const char *why)
{
    if (emitter->report)
        fprintf(emitter->report, "    line %u: %s: %s\n", LLVMGetDebugLocLine(instruction), what,
                why);
}

bool emit_is_whole(const struct emitter *emitter, LLVMValueRef value)
{
    return shapes_is_whole(emitter->shapes, LLVMTypeOf(value)) &&
           shape_is_varying(emit_shape(emitter, value));
}

LLVMValueRef *emit_whole_slot(struct emitter *emitter, LLVMValueRef value, unsigned part)
{
    LLVMValueRef *slots = map_get(&emitter->wholes, value);
    if (!slots) {
        slots = SCRATCH_NEW(LLVMValueRef, emitter->parts);
        map_put(&emitter->wholes, value, (void *)slots);
    }
    return &slots[emit_home(emitter, emit_shape(emitter, value), part)];
}

LLVMValueRef emit_shared_terms(struct emitter *emitter, const struct affine *form, LLVMTypeRef type,
                               unsigned part)
{
    LLVMValueRef pointer = NULL, sum = NULL;
    for (unsigned i = 0; i < form->count; i++) {
        LLVMValueRef value = emit_scalar(emitter, form->terms[i].value, part, NULL);
        if (ir_is_pointer(LLVMTypeOf(value))) {
            pointer = value;
            continue;
        }
        value = affine_build_term(&form->terms[i], value, type);
        sum = sum ? build_binary(LLVMAdd, sum, value) : value;
    }
    if (pointer)
        return sum ? build_advance(pointer, sum) : pointer;
    return sum ? sum : LLVMConstNull(type);
}
