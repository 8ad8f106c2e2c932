#include "compiler/vectorise/watches.h"

#include "compiler/ir/build.h"
#include "compiler/kernel/race_calls.h"
#include "compiler/vectorise/memory/addresses.h"
#include "compiler/vectorise/values.h"

// The room holds the event, the lanes' items, their addresses and their values.
enum { EVENT_BYTES = 128, ITEMS = 0, ADDRESSES = 8, VALUES = 16 }; // the last three for each lane

static LLVMValueRef room_at(struct emitter *emitter, int64_t offset)
{
    static_assert(sizeof(struct weft_race_event) <= EVENT_BYTES, "the event fits");
    if (!emitter->watch_room) {
        emitter->watch_room = build_variable(LLVMArrayType2(
            ir.i8, EVENT_BYTES + (uint64_t)emitter->lanes * (VALUES + WEFT_RACE_MOST_VALUE_BYTES)));
        LLVMSetAlignment(emitter->watch_room, 64);
    }
    return build_advance_constant(emitter->watch_room, offset);
}

static LLVMValueRef area(struct emitter *emitter, int64_t which)
{
    return room_at(emitter, EVENT_BYTES + which * emitter->lanes);
}

static const struct shape *operand_shape(const struct emitter *emitter, LLVMValueRef watch,
                                         unsigned operand)
{
    return emit_shape(emitter, LLVMGetOperand(watch, operand));
}

bool emit_can_join_watches(const struct emitter *emitter, LLVMValueRef watch)
{
    return emitter->lanes > 1 && !operand_shape(emitter, watch, WATCH_SITE)->stride[AXIS_LANE] &&
           !operand_shape(emitter, watch, WATCH_BYTES)->stride[AXIS_LANE];
}

// What a lane that is off has computed may be poison.
static LLVMValueRef frozen_vector(struct emitter *emitter, LLVMValueRef value, unsigned part)
{
    LLVMValueRef vector = emit_vector(emitter, value, part, 0);
    if (ir_is_pointer(LLVMTypeOf(value)))
        vector = build_cast(LLVMPtrToInt, vector, LLVMVectorType(ir.i64, emitter->lanes));
    return LLVMBuildFreeze(ir.builder, vector, "");
}

// The driver is much faster with evenly spaced lanes, and vectors find out quickly.
static struct race_lanes test_spacing(struct emitter *emitter, LLVMValueRef value, unsigned part,
                                      LLVMValueRef mask, LLVMValueRef each)
{
    LLVMValueRef vector = frozen_vector(emitter, value, part);
    build_store(vector, each, 8);
    LLVMValueRef first = build_component(vector, 0);
    int64_t likely = shape_likely(emit_shape(emitter, value));
    LLVMValueRef step = likely == SHAPE_IRREGULAR
                            ? build_binary(LLVMSub, build_component(vector, 1), first)
                            : build_i64(likely);
    LLVMValueRef spaced = build_advance(build_splat(first, emitter->lanes),
                                        build_binary(LLVMMul, build_splat(step, emitter->lanes),
                                                     build_steps(ir.i64, emitter->lanes, 0, 1)));
    LLVMValueRef differs = emit_any(build_both(mask, build_compare(LLVMIntNE, vector, spaced)));
    return (struct race_lanes){first, step, build_select(differs, each, LLVMConstNull(ir.pointer))};
}

static struct race_lanes describe_lanes(struct emitter *emitter, LLVMValueRef value, unsigned part,
                                        LLVMValueRef mask, int64_t which)
{
    const struct shape *shape = emit_shape(emitter, value);
    bool is_address = which == ADDRESSES;
    if (shape_is_varying(shape) || !(is_address || shape_is_exact(shape)))
        return test_spacing(emitter, value, part, mask, area(emitter, which));
    return (struct race_lanes){is_address ? emit_linear_address(emitter, value, part, mask)
                                          : emit_scalar(emitter, value, part, NULL),
                               build_i64(shape->stride[AXIS_LANE]), NULL};
}

// Only work-items that have passed different barriers differ in it, and that is a finding itself.
static LLVMValueRef phase_of(struct emitter *emitter, LLVMValueRef phase, unsigned part,
                             LLVMValueRef mask)
{
    if (!emit_shape(emitter, phase)->stride[AXIS_LANE])
        return emit_scalar(emitter, phase, part, NULL);
    return LLVMBuildExtractElement(ir.builder, frozen_vector(emitter, phase, part),
                                   mask ? emit_first_lane(mask) : build_i32(0), "");
}

static void add_values(struct emitter *emitter, LLVMValueRef value, unsigned part,
                       struct race_event *event)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    assert(ir_size(type) <= WEFT_RACE_MOST_VALUE_BYTES);
    int64_t size = (int64_t)ir_size(ir_element_type(type)), pitch = size * emitter->lanes;
    event->values = area(emitter, VALUES);
    event->element_size = build_i64(size);
    event->pitch = build_i64(pitch);
    for (unsigned i = 0; i < ir_component_count(type); i++)
        build_store(emit_vector(emitter, value, part, i),
                    build_advance_constant(event->values, i * pitch), 1);
}

static void watch_part(struct emitter *emitter, LLVMValueRef watch, unsigned part,
                       LLVMValueRef mask)
{
    struct race_event event = {
        .site = emit_scalar(emitter, LLVMGetOperand(watch, WATCH_SITE), part, NULL),
        .lanes = build_resize(emit_mask_bits(mask ? mask : emit_all_lanes(emitter)), ir.i64, false),
        .bytes = emit_scalar(emitter, LLVMGetOperand(watch, WATCH_BYTES), part, NULL),
    };
    event.phase = phase_of(emitter, LLVMGetOperand(watch, WATCH_PHASE), part, mask);
    event.items = describe_lanes(emitter, LLVMGetOperand(watch, WATCH_ITEM), part, mask, ITEMS);
    event.addresses =
        describe_lanes(emitter, LLVMGetOperand(watch, WATCH_ADDRESS), part, mask, ADDRESSES);
    if (ir_operand_count(watch) > WATCH_VALUE)
        add_values(emitter, LLVMGetOperand(watch, WATCH_VALUE), part, &event);
    races_call_driver(&event, room_at(emitter, 0));
}

void emit_watches(struct emitter *emitter, LLVMValueRef watch)
{
    for (unsigned part = 0; part < emitter->parts; part++) {
        LLVMValueRef mask = emit_mask(emitter, emit_shape(emitter, watch), part);
        if (!mask) {
            watch_part(emitter, watch, part, NULL);
            continue;
        }
        struct build_choice choice = build_if(emit_any(mask), BUILD_EVEN);
        watch_part(emitter, watch, part, mask);
        build_end_if(&choice);
    }
}
