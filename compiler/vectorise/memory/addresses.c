#include "compiler/vectorise/memory/addresses.h"

#include "compiler/analysis/ranges.h"
#include "compiler/ir/build.h"
#include "compiler/vectorise/values.h"

// The margin that WEFT_ASSUME_SMALL leaves below 4 GiB.
enum { SMALL_MARGIN = 1 << 15 };

// The most that one lane moves: a row buffer has an element for each lane of a sub-group.
enum { SINK_BYTES = WEFT_MAX_SUB_GROUP_SIZE * sizeof(uint64_t) };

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
    LLVMValueRef bits = build_resize(emit_mask_bits(mask), ir.i32, false);
    LLVMValueRef lane = build_operation("llvm.cttz", bits, LLVMConstNull(ir.i1));
    return build_advance(
        emit_scalar(emitter, address, part, lane),
        build_binary_constant(LLVMMul, build_resize(lane, ir.i64, false), -stride));
}

// An address as the sum of what the lanes share and one term that they do not.
struct split {
    struct emitter *emitter;
    unsigned part;
    LLVMValueRef offset; // shared, and NULL when only constants are
    int64_t constant;
    LLVMValueRef index;
    int64_t scale;
    bool has_more_terms;
};

static bool differs_by_lane(const struct split *split, LLVMValueRef value)
{
    return emit_shape(split->emitter, value)->stride[AXIS_LANE];
}

static void add_term(struct split *split, LLVMValueRef index, int64_t scale)
{
    LLVMOpcode opcode = ir_opcode(index);
    int64_t constant = 0;
    bool is_wide = LLVMTypeOf(index) == ir.i64;
    bool has_constant = is_wide && (opcode == LLVMMul || opcode == LLVMShl) &&
                        ir_constant(LLVMGetOperand(index, 1), &constant) && constant > 0 &&
                        constant < (opcode == LLVMMul ? 4096 : 12) && scale < 4096;
    if (!differs_by_lane(split, index)) {
        LLVMValueRef term = build_binary_constant(
            LLVMMul,
            build_resize(emit_scalar(split->emitter, index, split->part, NULL), ir.i64, true),
            scale);
        if (ir_constant(term, &constant))
            split->constant = (int64_t)((uint64_t)split->constant + (uint64_t)constant);
        else
            split->offset = split->offset ? build_binary(LLVMAdd, split->offset, term) : term;
    } else if (is_wide && opcode == LLVMAdd &&
               !(differs_by_lane(split, LLVMGetOperand(index, 0)) &&
                 differs_by_lane(split, LLVMGetOperand(index, 1)))) {
        add_term(split, LLVMGetOperand(index, 0), scale);
        add_term(split, LLVMGetOperand(index, 1), scale);
    } else if (has_constant) {
        add_term(split, LLVMGetOperand(index, 0),
                 opcode == LLVMMul ? scale * constant : scale << constant);
    } else {
        split->has_more_terms |= split->index != NULL;
        split->index = index;
        split->scale = scale;
    }
}

// The varying term as signed 32-bit numbers, which halve the cost of a gather. NULL if it is none.
static LLVMValueRef narrow_index(struct split *split, bool starts_buffer, unsigned *scale)
{
    struct emitter *emitter = split->emitter;
    LLVMTypeRef narrow = LLVMVectorType(ir.i32, emitter->lanes);
    LLVMOpcode opcode = ir_opcode(split->index);
    *scale = (unsigned)(split->scale & 7 ? split->scale & -split->scale : 8);
    int64_t factor = split->scale / *scale;
    struct range range = range_of(emitter->shapes, split->index);
    bool fits = range.low > INT32_MIN / factor && range.high < INT32_MAX / factor;
    // An offset from a buffer's start is under 4 GiB.
    fits |= starts_buffer && *scale >= 4 && !split->offset && split->constant > INT32_MIN &&
            split->constant < INT32_MAX;
    bool is_extended = (opcode == LLVMSExt || opcode == LLVMZExt) &&
                       ir_bits(LLVMTypeOf(LLVMGetOperand(split->index, 0))) <= 32;
    if (!fits && !(is_extended && factor == 1))
        return NULL;
    LLVMValueRef source = is_extended ? LLVMGetOperand(split->index, 0) : split->index;
    LLVMValueRef index =
        build_resize(emit_vector(emitter, source, split->part, 0), narrow, opcode != LLVMZExt);
    if (!fits && opcode == LLVMZExt && !LLVMGetNNeg(split->index)) {
        split->constant += split->scale << 31;
        index = build_binary_constant(LLVMXor, index, INT32_MIN);
    }
    return factor == 1 ? index : build_binary_constant(LLVMMul, index, factor);
}

static bool starts_small_buffer(const struct emitter *emitter, LLVMValueRef pointer)
{
    const struct shapes *shapes = emitter->shapes;
    if (LLVMIsAGlobalVariable(pointer))
        return true;
    return LLVMIsAArgument(pointer) && shapes->scope != SHAPE_CALLEE &&
           kernel_assumes(shapes->kernel, WEFT_ASSUME_SMALL) &&
           kernel_parameter_index(pointer) >= PARAMETER_FIRST_ARGUMENT;
}

struct addresses emit_addresses(struct emitter *emitter, LLVMValueRef address, unsigned part)
{
    struct split split = {.emitter = emitter, .part = part};
    LLVMValueRef root = address;
    for (; ir_opcode(root) == LLVMGetElementPtr || ir_opcode(root) == LLVMAddrSpaceCast;
         root = LLVMGetOperand(root, 0)) {
        if (ir_opcode(root) == LLVMAddrSpaceCast)
            continue;
        struct ir_offsets offsets = ir_gep_offsets(root);
        add_term(&split, build_i64(offsets.offset), 1);
        for (unsigned i = 0; i < offsets.count; i++)
            add_term(&split, offsets.terms[i].index, offsets.terms[i].scale);
    }
    struct addresses addresses = {0};
    if (!differs_by_lane(&split, root) && split.index && !split.has_more_terms && split.scale > 0 &&
        split.scale < INT32_MAX)
        addresses.index =
            narrow_index(&split, starts_small_buffer(emitter, root), &addresses.scale);
    if (!addresses.index)
        return (struct addresses){.pointers = emit_vector(emitter, address, part, 0)};
    addresses.base = emit_scalar(emitter, root, part, NULL);
    if (split.offset)
        addresses.base = build_advance(addresses.base, split.offset);
    addresses.base = build_advance_constant(addresses.base, split.constant);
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
