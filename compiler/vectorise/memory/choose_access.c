#include "compiler/vectorise/memory/choose_access.h"

#include "compiler/analysis/access_plan.h"
#include "compiler/analysis/transposed_accesses.h"
#include "compiler/ir/build.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/memory/load_store.h"
#include "compiler/vectorise/memory/permuted_loads.h"
#include "compiler/vectorise/memory/prefetch.h"
#include "compiler/vectorise/memory/read_ahead.h"
#include "compiler/vectorise/memory/row_buffers.h"
#include "compiler/vectorise/memory/streaming.h"
#include "compiler/vectorise/values.h"
#include "compiler/vectorise/whole_vectors.h"

static struct addresses lane_addresses(const struct transfer *transfer)
{
    struct addresses addresses =
        emit_addresses(transfer->emitter, ir_address(transfer->instruction), transfer->part);
    emit_move_addresses(&addresses, transfer->offset);
    return addresses;
}

static LLVMValueRef first_address(const struct transfer *transfer)
{
    return build_advance_constant(emit_linear_address(transfer->emitter,
                                                      ir_address(transfer->instruction),
                                                      transfer->part, transfer->mask),
                                  transfer->offset);
}

// Lanes a fixed distance apart are one base and constant indices, however large their own may be.
static struct addresses spaced_addresses(const struct transfer *transfer, const struct shape *shape)
{
    int64_t stride = shape->stride[AXIS_LANE], most = INT32_MAX / transfer->lanes;
    if (stride < -most || stride > most || stride % transfer->element_size)
        return lane_addresses(transfer);
    return (struct addresses){
        .base = first_address(transfer),
        .index = build_steps(ir.i32, transfer->lanes, 0, stride / transfer->element_size),
        .scale = (unsigned)transfer->element_size};
}

static void move_irregular(struct transfer *transfer, const struct access_plan *plan,
                           const struct addresses *addresses)
{
    if (plan->table.vectors)
        transfer_permuted(transfer, &plan->table, addresses);
    else
        transfer_scattered(transfer, addresses);
}

// Narrow elements are quickest one by one from their pointers, unless each needs a test of its
// lane.
static void move_scattered(struct transfer *transfer, const struct access_plan *plan)
{
    struct addresses addresses = lane_addresses(transfer);
    if (plan->method == METHOD_ROW_BUFFER) {
        transfer_through_row_buffer(transfer, plan->group, &addresses);
        return;
    }
    if (addresses.pointers && (transfer->element_size >= 4 || transfer->mask))
        addresses = spaced_addresses(transfer, plan->address);
    move_irregular(transfer, plan, &addresses);
}

// Tests for a stride at run time. Without cheap masks, the quick way also needs every lane on.
static void move_either_way(struct transfer *transfer, const struct access_plan *plan,
                            bool needs_all_lanes)
{
    LLVMValueRef variables[TRANSFER_MAX_COMPONENTS] = {NULL}, mask = transfer->mask,
                 is_quick = NULL;
    bool is_known = plan->method == METHOD_REGULAR;
    int64_t stride = shape_likely(plan->address);
    struct addresses addresses = {0};
    if (!is_known) {
        addresses = lane_addresses(transfer);
        LLVMValueRef *lanes = addresses.pointers ? &addresses.pointers : &addresses.index;
        *lanes = LLVMBuildFreeze(ir.builder, *lanes, "");
        is_quick = emit_has_stride(&addresses, stride, mask);
    }
    if (needs_all_lanes)
        is_quick =
            build_both(build_compare_constant(LLVMIntEQ, emit_mask_bits(mask), -1), is_quick);

    struct build_choice choice = build_if(is_quick, BUILD_LIKELY);
    transfer->mask = needs_all_lanes ? NULL : mask;
    LLVMValueRef first = is_known ? first_address(transfer) : emit_lane_address(&addresses, 0);
    if (!is_known)
        transfer_read_ahead(transfer, first, stride);
    transfer_regular(transfer, first, stride);
    transfer_keep(transfer, variables);
    build_else(&choice);
    transfer->mask = mask;
    if (is_known && target_get()->has_masked_memory && transfer->element_size >= 4) {
        transfer_regular(transfer, first_address(transfer), stride);
    } else {
        addresses = is_known ? lane_addresses(transfer) : addresses;
        move_irregular(transfer, plan, &addresses);
    }
    transfer_keep(transfer, variables);
    build_end_if(&choice);
    transfer_fetch(transfer, variables);
}

static bool has_cheap_mask(const struct transfer *transfer, struct access access)
{
    const struct target *target = target_get();
    return !transfer->mask || target->has_mask_registers || access.kind == ACCESS_SCALAR ||
           (target->has_masked_memory && transfer->is_load && access.type.element_size >= 4);
}

// Whether idle lanes have valid memory of their own at the address, which no other thread uses.
static bool is_own_memory(const struct transfer *transfer, const struct shape *shape)
{
    const struct emitter *emitter = transfer->emitter;
    LLVMValueRef root = ir_pointer_root(ir_address(transfer->instruction));
    if (!kernel_may(emitter->shapes->kernel, WEFT_OPT_BLEND_PRIVATE) ||
        emitter->shapes->scope == SHAPE_CALLEE || emitter->mask.may_be_empty ||
        !LLVMIsAArgument(root) || shape->stride[AXIS_LANE] != transfer->element_size ||
        transfer->components > 1 || emit_home(emitter, shape, emitter->parts - 1))
        return false;
    return kernel_parameter_index(root) == PARAMETER_SCRATCH ||
           kernel_parameter_index(root) == PARAMETER_KEPT;
}

// A part with no lane on has valid memory only if it carries straight on from its neighbours. In
// `if (y == 0) a[1000 * y] = 1` the other rows do not.
static LLVMValueRef own_address(const struct transfer *transfer, const struct shape *shape)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef address = first_address(transfer);
    bool carries_on = shape_is_exact(shape) && emitter->shapes->tile.extent[AXIS_ROW] == 1 &&
                      shape->stride[AXIS_COLUMN] == transfer->element_size * transfer->lanes;
    if (emitter->parts == 1 || carries_on)
        return address;
    return build_select(emit_any(transfer->mask), address,
                        emit_sink(emitter, LLVMTypeOf(address), transfer->wide_type));
}

// A load cannot take its value from a masked store that is still under way, so this blends instead.
static void move_unmasked(struct transfer *transfer, const struct shape *shape)
{
    struct transfer whole = *transfer;
    LLVMValueRef address = own_address(transfer, shape);
    whole.mask = NULL;
    whole.is_load = true;
    transfer_regular(&whole, address, whole.element_size);
    if (transfer->is_load) {
        transfer->vectors[0] = whole.vectors[0];
        return;
    }
    // Frozen, so that the code generator does not make a masked store of it again.
    whole.vectors[0] = LLVMBuildFreeze(
        ir.builder, build_select(transfer->mask, transfer->vectors[0], whole.vectors[0]), "");
    whole.is_load = false;
    transfer_regular(&whole, address, whole.element_size);
}

static void move_vectors(struct transfer *transfer, const struct access_plan *plan)
{
    const struct shape *shape = plan->address;
    if (streaming_suits(transfer, plan)) {
        transfer_streaming(transfer, first_address(transfer), shape->stride[AXIS_LANE]);
        return;
    }
    if (plan->method == METHOD_REGULAR) {
        LLVMValueRef first = first_address(transfer);
        transfer_prefetch(transfer, first, shape->stride[AXIS_LANE]);
        transfer_read_ahead(transfer, first, shape->stride[AXIS_LANE]);
    }
    if (transfer->mask && is_own_memory(transfer, shape)) {
        kernel_note(transfer->emitter->shapes->kernel, WEFT_OPT_BLEND_PRIVATE);
        move_unmasked(transfer, shape);
    } else if (plan->method > METHOD_TESTED) {
        move_scattered(transfer, plan);
    } else if (plan->method == METHOD_TESTED || !has_cheap_mask(transfer, plan->access)) {
        move_either_way(transfer, plan, !has_cheap_mask(transfer, plan->access));
    } else {
        transfer_regular(transfer, first_address(transfer), shape->stride[AXIS_LANE]);
    }
}

// Why an access is no plain vector one, or NULL.
static const char *describe_scattering(const struct access_plan *plan)
{
    switch (plan->method) {
    case METHOD_TESTED:
        return "only where a test finds that the addresses are not in a row";
    case METHOD_ROW_BUFFER:
        return scratch_format("each work-item has its own row, moved %u steps at a time",
                              plan->group->iterations);
    case METHOD_PERMUTED:
        return "only where a test finds that the addresses are not within a few vectors";
    case METHOD_SCATTERED:
        return shape_is_varying(plan->address)
                   ? "the address has no fixed stride between work-items"
                   : scratch_format("work-items are %lld bytes apart",
                                    (long long)plan->address->stride[AXIS_LANE]);
    default:
        return NULL;
    }
}

static void exchange_whole(struct transfer *transfer)
{
    struct emitter *emitter = transfer->emitter;
    if (transfer->is_load) {
        *emit_whole_slot(emitter, transfer->instruction, transfer->part) =
            build_concatenation(transfer->vectors, transfer->components);
        return;
    }
    LLVMValueRef whole =
        emit_whole(emitter, LLVMGetOperand(transfer->instruction, 0), transfer->part);
    for (unsigned i = 0; i < transfer->components; i++)
        transfer->vectors[i] = build_slice(whole, transfer->lanes, (int)(i * transfer->lanes), 1);
}

// Takes the vectors that the members store, or gives them those that were loaded.
static void exchange_vectors(struct transfer *transfer, const struct access_group *group)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef *vector = transfer->vectors;
    if (transfer->is_whole) {
        exchange_whole(transfer);
        return;
    }
    LIST_EACH (LLVMValueRef, member, group->members)
        for (unsigned i = 0; i < access_of(member).components; i++, vector++) {
            if (transfer->is_load)
                emit_slots(emitter, member, transfer->part)[i] = build_cast(
                    LLVMBitCast, *vector, emit_wide_type(emitter, LLVMTypeOf(member), i));
            else
                *vector = build_cast(
                    LLVMBitCast, emit_vector(emitter, LLVMGetOperand(member, 0), transfer->part, i),
                    transfer->wide_type);
        }
}

static struct transfer start_transfer(struct emitter *emitter, const struct access_group *group,
                                      unsigned part)
{
    LLVMValueRef leader = group->leader;
    struct access_type type = access_group_type(group);
    return (struct transfer){
        .emitter = emitter,
        .instruction = leader,
        .is_load = type.is_load,
        .is_whole = access_is_whole(emitter->shapes, leader),
        .part = part,
        .lanes = emitter->lanes,
        .components = type.components,
        .alignment = LLVMGetAlignment(leader) < type.element_size ? LLVMGetAlignment(leader)
                                                                  : type.element_size,
        .wide_type = emit_wide_type(emitter, ir_access_type(leader), 0),
        .element_size = type.element_size,
        .offset = -(int64_t)group->leader_component * type.element_size,
        .mask = emit_mask(emitter, emit_shape(emitter, leader), part),
    };
}

static void exchange_rows(struct transfer *whole, const struct access_group *group,
                          struct transposed_access block)
{
    unsigned columns = whole->emitter->parts / block.rows, each = whole->components / block.rows;
    for (unsigned row = 0; row < block.rows; row++) {
        struct transfer one = start_transfer(whole->emitter, group, whole->part + row * columns);
        unsigned first = each * (block.is_backwards ? block.rows - 1 - row : row);
        if (!one.is_load)
            exchange_vectors(&one, group);
        struct transfer packed = transfer_pack(&one, access_packed(transfer_type(&one)));
        for (unsigned i = 0; i < each; i++)
            if (one.is_load)
                packed.vectors[i] = whole->vectors[first + i];
            else
                whole->vectors[first + i] = packed.vectors[i];
        transfer_unpack(&one, &packed);
        if (one.is_load)
            exchange_vectors(&one, group);
    }
}

static void move_block(struct emitter *emitter, const struct access_group *group,
                       struct transposed_access block, unsigned part)
{
    struct transfer first = start_transfer(emitter, group, part);
    if (!first.is_load)
        exchange_vectors(&first, group);
    struct transfer whole = transfer_pack(&first, access_packed(transfer_type(&first)));
    if (block.is_backwards)
        whole.offset -= whole.element_size * whole.components * (block.rows - 1);
    whole.components *= block.rows;
    struct addresses addresses =
        spaced_addresses(&whole, emit_shape(emitter, ir_address(group->leader)));
    if (!whole.is_load)
        exchange_rows(&whole, group, block);
    transfer_scattered(&whole, &addresses);
    if (whole.is_load)
        exchange_rows(&whole, group, block);
}

static void move_part(struct emitter *emitter, const struct access_plan *plan, unsigned part)
{
    struct transfer transfer = start_transfer(emitter, plan->group, part);
    LLVMValueRef access = plan->group->leader;
    if (plan->method == METHOD_SCALAR) {
        LLVMValueRef stored =
            transfer.is_load ? NULL : emit_scalar(emitter, LLVMGetOperand(access, 0), part, NULL);
        *emit_slots(emitter, access, part) =
            transfer_scalar(&transfer, first_address(&transfer), stored);
        return;
    }
    if (!transfer.is_load)
        exchange_vectors(&transfer, plan->group);
    move_vectors(&transfer, plan);
    if (transfer.is_load)
        exchange_vectors(&transfer, plan->group);
}

void emit_access(struct emitter *emitter, LLVMValueRef instruction)
{
    const struct shape *shape = emit_shape(emitter, instruction);
    struct access_plan plan = access_plan_of(emitter->shapes, &emitter->groups, instruction);
    if (plan.method == METHOD_WITH_LEADER)
        return;
    if (plan.group->members.count > 1)
        kernel_note(emitter->shapes->kernel, WEFT_OPT_ACCESS_GROUPS);
    if (plan.method == METHOD_TRANSPOSED && !emitter->mask.parts) {
        kernel_note(emitter->shapes->kernel, WEFT_OPT_TRANSPOSED_ACCESSES);
        emit_note(emitter, instruction, "transposition",
                  scratch_format("%u rows at a time", plan.transposed.rows));
        EACH_PART (part, emitter, shape)
            if (part < emitter->parts / plan.transposed.rows)
                move_block(emitter, plan.group, plan.transposed, part);
        return;
    }
    const char *why = describe_scattering(&plan);
    if (why)
        emit_note(emitter, instruction, plan.access.type.is_load ? "gather" : "scatter", why);
    EACH_PART (part, emitter, shape)
        move_part(emitter, &plan, part);
}
