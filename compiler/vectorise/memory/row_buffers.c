#include "compiler/vectorise/memory/row_buffers.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/memory/load_store.h"
#include "compiler/vectorise/values.h"

static LLVMValueRef has_room_for_block(const struct access_group *group, LLVMValueRef counter,
                                       LLVMValueRef bound)
{
    const struct induction_count *count = &group->count;
    int64_t needed = (group->iterations - 1) * count->step + count->bias;
    return build_binary(LLVMAnd,
                        build_compare(count->is_signed ? LLVMIntSLT : LLVMIntULT, counter, bound),
                        build_compare_constant(LLVMIntUGT, build_binary(LLVMSub, bound, counter),
                                               needed > 0 ? needed : 0));
}

// Where lanes count differently, all that are on must stay to the block's end, and one must be on.
static LLVMValueRef has_iterations_left(const struct transfer *transfer,
                                        const struct access_group *group)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef counter = group->count.counter, bound = group->count.bound;
    if (shape_is_uniform(emit_shape(emitter, counter)) &&
        shape_is_uniform(emit_shape(emitter, bound)))
        return has_room_for_block(group, emit_scalar(emitter, counter, 0, NULL),
                                  emit_scalar(emitter, bound, 0, NULL));
    LLVMValueRef stays = has_room_for_block(group, emit_vector(emitter, counter, transfer->part, 0),
                                            emit_vector(emitter, bound, transfer->part, 0));
    LLVMValueRef leaves = LLVMBuildNot(ir.builder, LLVMBuildFreeze(ir.builder, stays, ""), "");
    return build_both(transfer->mask ? emit_any(transfer->mask) : NULL,
                      LLVMBuildNot(ir.builder, emit_any(build_both(transfer->mask, leaves)), ""));
}

// Moves `transfer`'s vectors from or to the buffer, starting at vector `first`.
static void use_buffer(struct transfer *transfer, LLVMValueRef buffer, LLVMValueRef first,
                       bool reads)
{
    for (unsigned i = 0; i < transfer->components; i++) {
        LLVMValueRef index = build_advance_constant(first, i);
        LLVMValueRef address =
            LLVMBuildGEP2(ir.builder, transfer->wide_type, buffer, &index, 1, "");
        if (reads)
            transfer->vectors[i] = LLVMBuildLoad2(ir.builder, transfer->wide_type, address, "");
        else
            LLVMBuildStore(ir.builder, transfer->vectors[i], address);
    }
}

static void move_block(const struct transfer *transfer, LLVMValueRef buffer,
                       struct addresses addresses)
{
    struct transfer block = *transfer;
    block.components = transfer->lanes;
    if (!block.is_load) {
        use_buffer(&block, buffer, build_i64(0), true);
        emit_move_addresses(&addresses, ((int64_t)transfer->components - block.components) *
                                            block.element_size);
    }
    transfer_scattered(&block, &addresses);
    if (block.is_load)
        use_buffer(&block, buffer, build_i64(0), false);
}

void transfer_through_row_buffer(struct transfer *transfer, const struct access_group *group,
                                 const struct addresses *addresses)
{
    kernel_note(transfer->emitter->shapes->kernel, WEFT_OPT_ROW_BUFFERS);
    struct transfer packed = transfer_pack(transfer, access_packed(transfer_type(transfer)));
    LLVMValueRef variables[TRANSFER_MAX_COMPONENTS] = {NULL};
    LLVMValueRef buffer = build_variable(LLVMArrayType2(packed.wide_type, packed.lanes));
    LLVMValueRef cursor = build_zeroed_variable(ir.i64), first = build_read(cursor);
    LLVMValueRef is_empty = build_compare_constant(LLVMIntEQ, first, 0);
    LLVMValueRef is_buffered = build_variable(ir.i1);
    build_write(is_buffered, LLVMConstAllOnes(ir.i1));
    struct build_choice at_start = build_if(is_empty, BUILD_UNLIKELY);
    build_write(is_buffered, has_iterations_left(transfer, group));
    build_end_if(&at_start);

    struct build_choice buffered = build_if(build_read(is_buffered), BUILD_LIKELY);
    LLVMValueRef next = build_binary_constant(
        LLVMAnd, build_advance_constant(first, packed.components), packed.lanes - 1);
    build_write(cursor, next);
    if (!packed.is_load)
        use_buffer(&packed, buffer, first, false);
    struct build_choice at_edge = build_if(
        packed.is_load ? is_empty : build_compare_constant(LLVMIntEQ, next, 0), BUILD_UNLIKELY);
    move_block(&packed, buffer, *addresses);
    build_end_if(&at_edge);
    if (packed.is_load)
        use_buffer(&packed, buffer, first, true);
    transfer_keep(&packed, variables);
    build_else(&buffered);
    transfer_scattered(&packed, addresses);
    transfer_keep(&packed, variables);
    build_end_if(&buffered);

    transfer_fetch(&packed, variables);
    transfer_unpack(transfer, &packed);
}
