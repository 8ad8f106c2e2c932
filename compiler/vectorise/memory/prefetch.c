#include "compiler/vectorise/memory/prefetch.h"

#include "compiler/analysis/affine.h"
#include "compiler/analysis/induction.h"
#include "compiler/ir/build.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/memory/load_store.h"
#include "compiler/vectorise/values.h"

enum { ITERATIONS_AHEAD = 5, FAR_STEP = 1024 };

// How many bytes ahead to prefetch, as the first part sees it. NULL for a loop that needs none.
static LLVMValueRef build_distance(struct emitter *emitter, const struct cfg_loop *loop,
                                   LLVMValueRef address, LLVMValueRef first, int64_t next_tile)
{
    const struct shapes *shapes = emitter->shapes;
    struct induction_count count;
    struct affine step;
    if (!induction_step(shapes->cfg, loop, address, &step) ||
        (!step.count && step.constant < FAR_STEP))
        return NULL;
    if (!induction_count_any_step(shapes->cfg, loop, &count) ||
        shape_is_varying(emit_shape(emitter, count.counter)) ||

        shape_is_varying(emit_shape(emitter, count.increment)))
        return NULL;
    LLVMValueRef distance = step.count ? NULL : build_i64(step.constant);
    if (!distance) {
        LLVMValueRef previous = build_zeroed_variable(ir.i64);
        LLVMValueRef now = build_cast(LLVMPtrToInt, first, ir.i64);
        distance = build_operation("llvm.smax", build_binary(LLVMSub, now, build_read(previous)),
                                   build_i64(0));
        build_write(previous, now);
    }
    // Where lists differ in length, the first lane's stands for them all.
    LLVMValueRef bound =
        shape_is_varying(emit_shape(emitter, count.bound))
            ? LLVMBuildFreeze(ir.builder,
                              build_component(emit_vector(emitter, count.bound, 0, 0), 0), "")
            : emit_scalar(emitter, count.bound, 0, NULL);
    LLVMValueRef left = build_binary(LLVMSub, bound, emit_scalar(emitter, count.counter, 0, NULL));
    LLVMValueRef needed = build_binary_constant(
        LLVMMul, emit_scalar(emitter, count.increment, 0, NULL), ITERATIONS_AHEAD);
    return build_select(build_compare(LLVMIntSGT, left, needed),
                        build_binary_constant(LLVMMul, distance, ITERATIONS_AHEAD),
                        build_i64(next_tile));
}

// Whether an access to the same lines has had its turn.
static bool is_covered(struct emitter *emitter, LLVMValueRef access)
{
    struct affine own, other;
    if (!affine_low_32(ir_address(access), &own))
        return true;
    LIST_EACH (LLVMValueRef, earlier, emitter->prefetched)
        if (affine_low_32(ir_address(earlier), &other) && affine_same_terms(&own, &other) &&
            (uint64_t)own.constant - (uint64_t)other.constant + TARGET_LINE_BYTES <
                (uint64_t)2 * TARGET_LINE_BYTES)
            return true;
    list_add(&emitter->prefetched, access);
    return false;
}

void transfer_prefetch(const struct transfer *transfer, LLVMValueRef first, int64_t stride)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef address = ir_address(transfer->instruction);
    const struct cfg_loop *loop = cfg_block_of(emitter->shapes->cfg, transfer->instruction)->loop;
    if (!loop || !kernel_may(emitter->shapes->kernel, WEFT_OPT_PREFETCH) || stride <= 0 ||
        emitter->shapes->tile.extent[AXIS_ROW] > 1 ||
        (loop->parent && !emitter->shapes->divergent_loops[loop->parent->index]) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_root(address))) != IR_GLOBAL)
        return;
    int64_t tile_bytes = stride * transfer->lanes * emitter->shapes->tile.extent[AXIS_COLUMN];
    if (!transfer->part)
        emitter->prefetch_distance =
            is_covered(emitter, transfer->instruction)
                ? NULL
                : build_distance(emitter, loop, address, first, tile_bytes);
    if (!emitter->prefetch_distance)
        return;
    kernel_note(emitter->shapes->kernel, WEFT_OPT_PREFETCH);
    for (int64_t offset = 0; offset < stride * transfer->lanes; offset += TARGET_LINE_BYTES)
        build_prefetch(
            build_advance_constant(build_advance(first, emitter->prefetch_distance), offset));
}
