#include "compiler/vectorise/memory/read_ahead.h"

#include "compiler/analysis/access_groups.h"
#include "compiler/ir/build.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/memory/load_store.h"
#include "compiler/vectorise/values.h"

enum {
    BYTES_AHEAD = 1024,
    CACHED_BYTES = 256 * 1024, // a sweep that is known to be shorter gains nothing
    MOST_SWEEPS = 24,
};

// How many bytes the whole launch moves an access by, or INT64_MAX when that is not known.
static int64_t sweep_length(const struct shapes *shapes, LLVMValueRef access)
{
    const uint32_t *size = shapes->kernel->variant->global_size;
    double length =
        (double)shape_likely(shapes_of(shapes, ir_address(access))) * size[0] * size[1] * size[2];
    return length > 0 && length < 0x1p62 ? (int64_t)length : INT64_MAX;
}

// A loop's data would be long gone before a later tile came for it. The exception is a window that
// is clipped at the edges, whose loops each work-item bounds from its own position.
static bool is_soon_repeated(const struct shapes *shapes, const struct cfg_loop *loop,
                             const struct shape *address)
{
    for (; loop; loop = loop->parent)
        if (!shapes->divergent_loops[loop->index] || !shape_is_varying(address))
            return false;
    return true;
}

static bool is_sweeping(const struct emitter *emitter, const struct cfg_loop *loop,
                        LLVMValueRef access)
{
    LLVMValueRef address = ir_address(access);
    if (!address || !access_can_widen(access) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(ir_pointer_root(address))) != IR_GLOBAL)
        return false;
    const struct shape *shape = emit_shape(emitter, address);
    int64_t stride = shape_likely(shape);
    return stride > 0 && stride <= TARGET_LINE_BYTES &&
           is_soon_repeated(emitter->shapes, loop, shape) &&
           access_group_of(&emitter->groups, access)->leader == access &&
           sweep_length(emitter->shapes, access) >= CACHED_BYTES;
}

// Whether two accesses go over the same memory, as the points of a stencil do. If so, `front`
// becomes the one that gets there first. Where that is not known, it is taken to be the later.
static bool join_sweep(const struct shapes *shapes, void **front, LLVMValueRef later)
{
    struct affine old, new;
    if (ir_pointer_root(ir_address(*front)) != ir_pointer_root(ir_address(later)))
        return false;
    if (affine_low_32(ir_address(*front), &old) && affine_low_32(ir_address(later), &new) &&
        affine_same_terms(&old, &new)) {
        int64_t lead = (int32_t)((uint64_t)new.constant - (uint64_t)old.constant);
        if ((lead < 0 ? -lead : lead) > sweep_length(shapes, later) / 2)
            return false;
        if (lead <= 0)
            return true;
    }
    *front = later;
    return true;
}

struct list read_ahead_fronts(const struct emitter *emitter)
{
    const struct shapes *shapes = emitter->shapes;
    struct list fronts = {0};
    if (!kernel_may(shapes->kernel, WEFT_OPT_READ_AHEAD) || shapes->scope == SHAPE_CALLEE ||
        shapes->tile.lane_dimension || shapes->kernel->variant->extent_hint[0] % 64)
        return fronts;
    LIST_EACH (const struct cfg_block *, block, shapes->cfg->blocks)
        EACH_INSTRUCTION (access, block->block) {
            if (!is_sweeping(emitter, block->loop, access))
                continue;
            unsigned index = 0;
            while (index < fronts.count && !join_sweep(shapes, &fronts.items[index], access))
                index++;
            if (index == fronts.count && index < MOST_SWEEPS)
                list_add(&fronts, access);
        }
    return fronts;
}

void transfer_read_ahead(const struct transfer *transfer, LLVMValueRef first, int64_t stride)
{
    const struct emitter *emitter = transfer->emitter;
    int64_t bytes = stride * transfer->lanes;
    int64_t column = transfer->part % emitter->shapes->tile.extent[AXIS_COLUMN];
    bool starts_line = column * bytes % TARGET_LINE_BYTES < bytes; // narrow parts share one
    if (!starts_line || !list_has(&emitter->sweep_fronts, transfer->instruction))
        return;
    kernel_note(emitter->shapes->kernel, WEFT_OPT_READ_AHEAD);
    for (int64_t offset = 0; offset < bytes; offset += TARGET_LINE_BYTES)
        build_prefetch(build_advance_constant(first, BYTES_AHEAD + offset));
}
