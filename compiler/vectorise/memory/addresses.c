#include "compiler/vectorise/memory/addresses.h"

#include "compiler/analysis/lane_index.h"
#include "compiler/analysis/ranges.h"
#include "compiler/ir/build.h"
#include "compiler/vectorise/values.h"

// The margin that WEFT_ASSUME_SMALL leaves below 4 GiB.
enum { SMALL_MARGIN = 1 << 15 };

// The most that one lane moves: a row buffer has an element for each lane of a sub-group.
enum { SINK_BYTES = WEFT_MAX_SUB_GROUP_SIZE * sizeof(uint64_t) };

// Whether a pointer is the start of an object of under 4 GiB, which the whole tile shares.
static bool starts_small_object(const struct shapes *shapes, LLVMValueRef root)
{
    if (!LLVMIsAArgument(root) || shapes->scope == SHAPE_CALLEE ||
        kernel_parameter_index(root) < PARAMETER_FIRST_ARGUMENT)
        return false;
    return ir_space(root) == IR_LOCAL || (kernel_assumes(shapes->kernel, WEFT_ASSUME_SMALL) &&
                                          kernel_assumes(shapes->kernel, WEFT_ASSUME_AT_START));
}

// The first lane is then within the margin of the object, so 32 bits tell where. That needs no
// mask, and keeps a part with no lane on near memory that is mapped. NULL if it cannot be done.
static LLVMValueRef address_within_object(struct emitter *emitter, LLVMValueRef address,
                                          unsigned part)
{
    LLVMValueRef root = ir_pointer_root(address);
    int64_t stride = emit_shape(emitter, address)->stride[AXIS_LANE];
    int64_t most = SMALL_MARGIN / emitter->lanes;
    struct affine form;
    if (!starts_small_object(emitter->shapes, root) || stride < -most || stride > most ||
        !affine_low_32(address, &form))
        return NULL;
    unsigned count = form.count;
    form.count = 0;
    for (unsigned i = 0; i < count; i++) {
        struct affine_term term = form.terms[i];
        const struct shape *shape = emit_shape(emitter, term.value);
        if (term.value == root)
            continue;
        if (ir_is_pointer(LLVMTypeOf(term.value)) || shape_is_varying(shape) ||
            shape->exact_bits < 32 ||
            (ir_bits(LLVMTypeOf(term.value)) < 32 && shape->stride[AXIS_LANE]))
            return NULL;
        form.terms[form.count++] = term;
    }
    bool is_local = ir_space(root) == IR_LOCAL; // and so far smaller
    int64_t margin = is_local ? 0 : SMALL_MARGIN;
    LLVMValueRef offset = build_advance_constant(emit_shared_terms(emitter, &form, ir.i32, part),
                                                 (int32_t)((uint64_t)form.constant + margin));
    LLVMValueRef start = LLVMBuildPointerCast(ir.builder, emit_scalar(emitter, root, part, NULL),
                                              LLVMTypeOf(address), "");
    return build_advance(build_advance_constant(start, -margin),
                         build_resize(offset, ir.i64, is_local));
}

// The lanes that are on all address one buffer, which is smaller than the amount by which an
// inexact address can be out. So they are all out by the same amount, and any of them can tell it.
LLVMValueRef emit_linear_address(struct emitter *emitter, LLVMValueRef address, unsigned part,
                                 LLVMValueRef mask)
{
    const struct shape *shape = emit_shape(emitter, address);
    int64_t stride = shape->stride[AXIS_LANE];
    if (shape_is_exact(shape))
        return emit_scalar(emitter, address, part, NULL);
    // The home part's first lane can speak for this part only if it is on too.
    if (!emitter->mask.parts) {
        int64_t offset = emit_part_offset(emitter, shape, part);
        int64_t margin = shape->exact_bits > 32 ? INT32_MAX : SMALL_MARGIN;
        if (offset > -margin && offset < margin)
            return build_advance_constant(*emit_slots(emitter, address, part), offset);
    }
    if (!mask || emitter->mask.has_first_lane || !stride)
        return emit_scalar(emitter, address, part, NULL);
    LLVMValueRef first = address_within_object(emitter, address, part);
    if (first)
        return first;
    LLVMValueRef lane = emit_first_lane(mask);
    first =
        build_advance(emit_scalar(emitter, address, part, lane),
                      build_binary_constant(LLVMMul, build_resize(lane, ir.i64, false), -stride));
    if (emitter->parts == 1 && !emitter->mask.may_be_empty)
        return first;
    // An access with no lane on still walks the page tables, at length if nothing is mapped there.
    return build_select(emit_any(mask), first, emit_sink(emitter, LLVMTypeOf(first), ir.i8));
}

// Whether an address is the start of an object of under 4 GiB, plus only its varying term.
static bool is_small_offset(const struct shapes *shapes, const struct affine *shared)
{
    LLVMValueRef root = shared->terms[0].value;
    if (shared->count != 1 || shared->constant <= INT32_MIN || shared->constant >= INT32_MAX)
        return false;
    return LLVMIsAGlobalVariable(root) ||
           (LLVMIsAArgument(root) && shapes->scope != SHAPE_CALLEE &&
            kernel_assumes(shapes->kernel, WEFT_ASSUME_SMALL) &&
            kernel_parameter_index(root) >= PARAMETER_FIRST_ARGUMENT);
}

// The varying term as signed 32-bit numbers, which halve the cost of a gather. NULL if it is none.
static LLVMValueRef narrow_index(struct emitter *emitter, struct lane_index *split, unsigned part,
                                 unsigned *scale)
{
    LLVMValueRef term = split->varying.value;
    LLVMOpcode opcode = ir_opcode(term);
    int64_t bytes = split->varying.scale;
    *scale = (unsigned)(bytes & 7 ? bytes & -bytes : 8);
    int64_t factor = bytes / *scale;
    struct range range = range_of(emitter->shapes, term);
    bool fits = (range.low > INT32_MIN / factor && range.high < INT32_MAX / factor) ||
                (*scale >= 4 && is_small_offset(emitter->shapes, &split->shared));
    bool is_extended = (opcode == LLVMSExt || opcode == LLVMZExt) &&
                       ir_bits(LLVMTypeOf(LLVMGetOperand(term, 0))) <= 32;
    if (!fits && !(is_extended && factor == 1))
        return NULL;
    LLVMValueRef index =
        build_resize(emit_vector(emitter, is_extended ? LLVMGetOperand(term, 0) : term, part, 0),
                     LLVMVectorType(ir.i32, emitter->lanes), opcode != LLVMZExt);
    if (!fits && opcode == LLVMZExt && !LLVMGetNNeg(term)) {
        split->shared.constant = (int64_t)((uint64_t)split->shared.constant + (bytes << 31));
        index = build_binary_constant(LLVMXor, index, INT32_MIN);
    }
    return factor == 1 ? index : build_binary_constant(LLVMMul, index, factor);
}

struct addresses emit_addresses(struct emitter *emitter, LLVMValueRef address, unsigned part)
{
    struct lane_index split;
    struct addresses addresses = {0};
    if (lane_index_of(emitter->shapes, address, &split))
        addresses.index = narrow_index(emitter, &split, part, &addresses.scale);
    if (!addresses.index)
        return (struct addresses){.pointers = emit_vector(emitter, address, part, 0)};
    addresses.base = build_advance_constant(emit_shared_terms(emitter, &split.shared, ir.i64, part),
                                            split.shared.constant);
    return addresses;
}

void emit_move_addresses(struct addresses *addresses, int64_t offset)
{
    LLVMValueRef *moved = addresses->pointers ? &addresses->pointers : &addresses->base;
    *moved = build_advance_constant(*moved, offset);
}

static LLVMValueRef indexed(const struct addresses *addresses, LLVMValueRef base,
                            LLVMValueRef index)
{
    return LLVMBuildGEP2(ir.builder, LLVMArrayType2(ir.i8, addresses->scale), base, &index, 1, "");
}

LLVMValueRef emit_pointers(const struct addresses *addresses, int64_t offset)
{
    if (addresses->pointers)
        return build_advance_constant(addresses->pointers, offset);
    return indexed(addresses, build_advance_constant(addresses->base, offset), addresses->index);
}

LLVMValueRef emit_lane_address(const struct addresses *addresses, unsigned lane)
{
    if (addresses->pointers)
        return build_component(addresses->pointers, lane);
    return indexed(addresses, addresses->base, build_component(addresses->index, lane));
}

LLVMValueRef emit_has_stride(const struct addresses *addresses, int64_t stride, LLVMValueRef mask)
{
    if (!addresses->pointers && stride % addresses->scale)
        return LLVMConstNull(ir.i1);
    LLVMValueRef actual = addresses->pointers ? addresses->pointers : addresses->index;
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(actual));
    LLVMValueRef steps = addresses->pointers
                             ? build_steps(ir.i64, lanes, 0, stride)
                             : build_steps(ir.i32, lanes, 0, stride / addresses->scale);
    LLVMValueRef first = build_component(actual, 0);
    LLVMValueRef differs =
        build_compare(LLVMIntNE, actual, build_advance(build_splat(first, lanes), steps));
    LLVMValueRef holds = LLVMBuildNot(ir.builder, emit_any(build_both(mask, differs)), "");
    if (addresses->pointers)
        return holds;
    // Far from where a 32-bit index wraps.
    LLVMValueRef shifted = build_binary_constant(LLVMAdd, first, 1 << 30);
    return build_binary(LLVMAnd, holds, build_compare_constant(LLVMIntSGE, shifted, 0));
}

LLVMValueRef emit_sink(struct emitter *emitter, LLVMTypeRef pointer_type, LLVMTypeRef accessed)
{
    assert(ir_size(accessed) <= SINK_BYTES);
    if (!emitter->sink) {
        emitter->sink = build_variable(LLVMArrayType2(ir.i8, SINK_BYTES));
        LLVMSetAlignment(emitter->sink, 128);
    }
    return LLVMBuildPointerCast(ir.builder, emitter->sink, pointer_type, "");
}
