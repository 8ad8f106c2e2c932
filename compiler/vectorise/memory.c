// Loads and stores for many lanes at once. Lanes that are off touch nothing.
#include "compiler/target/target.h"
#include "compiler/vectorise/access.h"
#include "compiler/vectorise/emit.h"

enum { MAX_COMPONENTS = 128 };

// One part's load or store.
struct transfer {
    struct emitter *emitter;
    LLVMValueRef instruction;
    bool is_load;
    unsigned part, lanes, components, alignment;
    LLVMTypeRef wide_type;
    int64_t element_size;
    LLVMValueRef mask;
    LLVMValueRef vectors[MAX_COMPONENTS]; // what is stored, or what was loaded
};

static LLVMValueRef like_original(const struct transfer *transfer, LLVMValueRef access)
{
    unsigned kind = ir_metadata_kind("tbaa");
    LLVMSetMetadata(access, kind, LLVMGetMetadata(transfer->instruction, kind));
    if (!LLVMIsACallInst(access))
        LLVMSetVolatile(access, LLVMGetVolatile(transfer->instruction));
    return access;
}

// Loads a value of `type`, or stores `value`.
static LLVMValueRef move_plainly(const struct transfer *transfer, LLVMValueRef address,
                                 LLVMTypeRef type, LLVMValueRef value)
{
    return like_original(transfer, transfer->is_load
                                       ? build_load(type, address, transfer->alignment)
                                       : build_store(value, address, transfer->alignment));
}

// `address` is one pointer, or a vector of them.
static LLVMValueRef move_masked(const struct transfer *transfer, LLVMValueRef address,
                                LLVMValueRef mask, LLVMValueRef value)
{
    static const char *const names[2][2] = {{"llvm.masked.store", "llvm.masked.scatter"},
                                            {"llvm.masked.load", "llvm.masked.gather"}};
    bool is_scattered = ir_is_vector(LLVMTypeOf(address));
    if (!mask && !is_scattered)
        return move_plainly(transfer, address, transfer->wide_type, value);
    LLVMTypeRef types[] = {transfer->wide_type, LLVMTypeOf(address)};
    LLVMValueRef arguments[] = {value, address, mask ? mask : emit_all_lanes(transfer->emitter),
                                LLVMConstNull(transfer->wide_type)};
    LLVMValueRef call = build_intrinsic(names[transfer->is_load][is_scattered], types, 2,
                                        arguments + transfer->is_load);
    LLVMAddCallSiteAttribute(call, transfer->is_load ? 1 : 2,
                             ir_attribute("align", transfer->alignment));
    return like_original(transfer, call);
}

static LLVMValueRef reversed(LLVMValueRef vector, unsigned lanes)
{
    return vector ? build_slice(vector, lanes, (int)lanes - 1, -1) : NULL;
}

static void move_consecutive(struct transfer *transfer, LLVMValueRef address, bool is_backwards)
{
    unsigned lanes = transfer->lanes;
    LLVMValueRef mask = is_backwards ? reversed(transfer->mask, lanes) : transfer->mask;
    for (unsigned i = 0; i < transfer->components; i++) {
        int64_t first = is_backwards ? (int64_t)i + 1 - lanes : i;
        LLVMValueRef *vector = &transfer->vectors[i];
        LLVMValueRef moved =
            move_masked(transfer, build_advance_constant(address, first * transfer->element_size),
                        mask, is_backwards ? reversed(*vector, lanes) : *vector);
        if (transfer->is_load)
            *vector = is_backwards ? reversed(moved, lanes) : moved;
    }
}

// One round of a perfect shuffle over `count` vectors, or of its inverse.
static void riffle(LLVMValueRef *vectors, unsigned count, unsigned lanes, bool apart)
{
    LLVMValueRef before[count];
    int indices[2][lanes];
    for (unsigned i = 0; i < count; i++)
        before[i] = vectors[i];
    for (unsigned half = 0; half < 2; half++)
        for (unsigned i = 0; i < lanes; i++)
            indices[half][i] = (int)(apart ? 2 * i + half : (half * lanes + i) / 2 + i % 2 * lanes);
    for (unsigned i = 0; i < count / 2; i++)
        for (unsigned half = 0; half < 2; half++)
            vectors[apart ? i + half * count / 2 : 2 * i + half] =
                build_shuffle(before[apart ? 2 * i : i], before[apart ? 2 * i + 1 : i + count / 2],
                              indices[half], lanes);
}

// Between `count` vectors in the order of memory, and one vector for each of `count` components.
static void transpose(LLVMValueRef *vectors, unsigned count, unsigned lanes, bool to_components)
{
    if (!(count & (count - 1))) {
        for (unsigned round = 1; round < count; round *= 2)
            riffle(vectors, count, lanes, to_components);
        return;
    }
    LLVMValueRef all = build_concatenation(vectors, count);
    int indices[lanes];
    for (unsigned i = 0; i < count; i++) {
        for (unsigned lane = 0; lane < lanes; lane++) {
            unsigned place = i * lanes + lane;
            indices[lane] =
                (int)(to_components ? lane * count + i : place % count * lanes + place / count);
        }
        vectors[i] = build_shuffle(all, NULL, indices, lanes);
    }
}

// Which elements of the span's vector `index` belong to a component of a lane that is on.
static LLVMValueRef span_mask(const struct transfer *transfer, unsigned factor, unsigned index)
{
    unsigned lanes = transfer->lanes;
    if (!transfer->mask && (transfer->is_load || factor == transfer->components))
        return NULL;
    LLVMValueRef mask = transfer->mask ? transfer->mask : emit_all_lanes(transfer->emitter);
    int indices[lanes];
    for (unsigned i = 0; i < lanes; i++) {
        unsigned place = index * lanes + i;
        indices[i] = (int)(place % factor < transfer->components ? place / factor : lanes);
    }
    return build_shuffle(mask, LLVMConstNull(LLVMTypeOf(mask)), indices, lanes);
}

static void move_strided(struct transfer *transfer, LLVMValueRef address, unsigned factor)
{
    unsigned lanes = transfer->lanes;
    LLVMValueRef span[factor];
    for (unsigned i = 0; i < factor; i++)
        span[i] =
            i < transfer->components ? transfer->vectors[i] : LLVMGetPoison(transfer->wide_type);
    if (!transfer->is_load)
        transpose(span, factor, lanes, false);
    for (unsigned i = 0; i < factor; i++) {
        LLVMValueRef mask = span_mask(transfer, factor, i);
        // The gap after the last lane may lie beyond the buffer, so that load starts early.
        unsigned early = !mask && i == factor - 1 ? factor - transfer->components : 0;
        int64_t offset = ((int64_t)i * lanes - early) * transfer->element_size;
        span[i] = move_masked(transfer, build_advance_constant(address, offset), mask, span[i]);
        if (early)
            span[i] = build_slice(span[i], lanes, (int)early, 1);
    }
    if (!transfer->is_load)
        return;
    transpose(span, factor, lanes, true);
    for (unsigned i = 0; i < transfer->components; i++)
        transfer->vectors[i] = span[i];
}

static void move_piecewise(struct transfer *transfer, struct addresses addresses)
{
    unsigned lanes = transfer->lanes, count = transfer->components;
    LLVMTypeRef type = LLVMVectorType(LLVMGetElementType(transfer->wide_type), count);
    if (transfer->mask) {
        LLVMValueRef pointers = emit_pointers(&addresses, 0);
        LLVMValueRef sink = emit_sink(transfer->emitter, ir_element_type(LLVMTypeOf(pointers)));
        addresses.pointers = build_select(transfer->mask, pointers, build_splat(sink, lanes));
    }
    LLVMValueRef span[count], pieces[lanes], all = NULL;
    if (!transfer->is_load) {
        for (unsigned i = 0; i < count; i++)
            span[i] = transfer->vectors[i];
        transpose(span, count, lanes, false);
        all = build_concatenation(span, count);
    }
    for (unsigned lane = 0; lane < lanes; lane++) {
        LLVMValueRef address = emit_lane_address(&addresses, lane), value = NULL;
        if (all)
            value = count > 1 ? build_slice(all, count, (int)(lane * count), 1)
                              : build_component(all, lane);
        pieces[lane] =
            move_plainly(transfer, address, count > 1 ? type : LLVMGetElementType(type), value);
    }
    if (!transfer->is_load)
        return;
    all = count > 1 ? build_concatenation(pieces, lanes)
                    : build_from_components(transfer->wide_type, pieces);
    for (unsigned i = 0; i < count; i++)
        transfer->vectors[i] = build_slice(all, lanes, (int)(i * lanes), 1);
    transpose(transfer->vectors, count, lanes, true);
}

static void move_scattered(struct transfer *transfer, const struct addresses *addresses)
{
    if (access_classify(transfer->instruction, transfer->lanes, SHAPE_IRREGULAR).kind !=
        ACCESS_GATHER) {
        move_piecewise(transfer, *addresses);
        return;
    }
    for (unsigned i = 0; i < transfer->components; i++) {
        LLVMValueRef moved =
            move_masked(transfer, emit_pointers(addresses, i * transfer->element_size),
                        transfer->mask, transfer->vectors[i]);
        if (transfer->is_load)
            transfer->vectors[i] = moved;
    }
}

// Where lanes store to one address, the last one wins, as it would one at a time.
static LLVMValueRef last_lane_value(const struct transfer *transfer)
{
    LLVMValueRef lane = build_i32(transfer->lanes - 1), components[transfer->components];
    if (transfer->mask) {
        LLVMValueRef bits = build_resize(emit_mask_bits(transfer->mask), ir.i32, false);
        LLVMValueRef leading = build_operation("llvm.ctlz", build_binary_constant(LLVMOr, bits, 1),
                                               LLVMConstAllOnes(ir.i1));
        lane = build_binary_constant(LLVMXor, leading, 31);
    }
    for (unsigned i = 0; i < transfer->components; i++)
        components[i] = LLVMBuildExtractElement(ir.builder, transfer->vectors[i], lane, "");
    return build_from_components(ir_access_type(transfer->instruction), components);
}

static LLVMValueRef move_scalar(const struct transfer *transfer, LLVMValueRef address,
                                LLVMValueRef value)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef needed =
        emit_is_needed(emitter, emit_shape(emitter, transfer->instruction), transfer->part);
    if (needed)
        address = build_select(needed, address, emit_sink(emitter, LLVMTypeOf(address)));
    return move_plainly(transfer, address, ir_access_type(transfer->instruction), value);
}

static void move_regular(struct transfer *transfer, LLVMValueRef address, int64_t stride)
{
    struct access access = access_classify(transfer->instruction, transfer->lanes, stride);
    if (access.kind == ACCESS_CONSECUTIVE) {
        move_consecutive(transfer, address, stride < 0);
    } else if (access.kind == ACCESS_STRIDED) {
        move_strided(transfer, address, access.factor);
    } else if (!transfer->is_load) {
        move_scalar(transfer, address, last_lane_value(transfer));
    } else {
        LLVMValueRef value = move_scalar(transfer, address, NULL);
        for (unsigned i = 0; i < transfer->components; i++)
            transfer->vectors[i] = build_splat(build_component(value, i), transfer->lanes);
    }
}

// Carries the vectors that either arm of a choice loads to its end.
static void keep_loaded(const struct transfer *transfer, LLVMValueRef *variables)
{
    for (unsigned i = 0; transfer->is_load && i < transfer->components; i++) {
        variables[i] = variables[i] ? variables[i] : build_variable(transfer->wide_type);
        build_write(variables[i], transfer->vectors[i]);
    }
}

// Tests for a stride at run time. Without cheap masks, the quick way also needs every lane on.
static void move_either_way(struct transfer *transfer, LLVMValueRef address, int64_t stride,
                            bool needs_all_lanes)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef variables[MAX_COMPONENTS] = {NULL}, mask = transfer->mask, is_quick = NULL;
    bool is_known = !shape_is_varying(emit_shape(emitter, address));
    struct addresses addresses = {0};
    if (!is_known) {
        addresses = emit_addresses(emitter, address, transfer->part);
        LLVMValueRef *lanes = addresses.pointers ? &addresses.pointers : &addresses.index;
        *lanes = LLVMBuildFreeze(ir.builder, *lanes, "");
        is_quick = emit_has_stride(&addresses, stride, mask);
    }
    if (needs_all_lanes)
        is_quick =
            build_both(build_compare_constant(LLVMIntEQ, emit_mask_bits(mask), -1), is_quick);

    struct build_choice choice = build_if(is_quick, BUILD_LIKELY);
    transfer->mask = needs_all_lanes ? NULL : mask;
    move_regular(transfer,
                 is_known ? emit_scalar(emitter, address, transfer->part, NULL)
                          : emit_lane_address(&addresses, 0),
                 stride);
    keep_loaded(transfer, variables);
    build_else(&choice);
    transfer->mask = mask;
    if (is_known && target_get()->has_masked_memory && transfer->element_size >= 4) {
        move_regular(transfer, emit_linear_address(emitter, address, transfer->part, mask), stride);
    } else {
        addresses = is_known ? emit_addresses(emitter, address, transfer->part) : addresses;
        move_scattered(transfer, &addresses);
    }
    keep_loaded(transfer, variables);
    build_end_if(&choice);
    for (unsigned i = 0; transfer->is_load && i < transfer->components; i++)
        transfer->vectors[i] = build_read(variables[i]);
}

static bool has_cheap_mask(const struct transfer *transfer)
{
    const struct target *target = target_get();
    return !transfer->mask || target->has_mask_registers ||
           (target->has_masked_memory && transfer->is_load && transfer->element_size >= 4);
}

static void move_vectors(struct transfer *transfer, LLVMValueRef address)
{
    struct emitter *emitter = transfer->emitter;
    const struct shape *shape = emit_shape(emitter, address);
    int64_t stride = shape_likely(shape);
    enum access_kind kind = access_classify(transfer->instruction, transfer->lanes, stride).kind;
    bool needs_all_lanes = kind != ACCESS_SCALAR && !has_cheap_mask(transfer);
    if (kind >= ACCESS_GATHER) {
        struct addresses addresses = emit_addresses(emitter, address, transfer->part);
        move_scattered(transfer, &addresses);
    } else if (shape_is_varying(shape) || needs_all_lanes) {
        move_either_way(transfer, address, stride, needs_all_lanes);
    } else {
        move_regular(transfer,
                     emit_linear_address(emitter, address, transfer->part, transfer->mask), stride);
    }
}

static void note_scattering(const struct emitter *emitter, LLVMValueRef instruction)
{
    const struct shape *shape = emit_shape(emitter, ir_address(instruction));
    const char *what = ir_opcode(instruction) == LLVMLoad ? "gather" : "scatter";
    bool is_scattered =
        access_classify(instruction, emitter->lanes, shape_likely(shape)).kind >= ACCESS_GATHER;
    if (shape_is_varying(shape))
        emit_note(emitter, instruction, what,
                  is_scattered ? "the address has no fixed stride between work-items"
                               : "only where a test finds that the addresses are not in a row");
    else if (is_scattered)
        emit_note(
            emitter, instruction, what,
            scratch_format("work-items are %lld bytes apart", (long long)shape->stride[AXIS_LANE]));
}

void emit_access(struct emitter *emitter, LLVMValueRef instruction)
{
    const struct shape *shape = emit_shape(emitter, instruction);
    LLVMValueRef address = ir_address(instruction), stored = LLVMGetOperand(instruction, 0);
    LLVMTypeRef type = ir_access_type(instruction);
    unsigned size = (unsigned)ir_size(ir_element_type(type));
    note_scattering(emitter, instruction);
    EACH_PART (part, emitter, shape) {
        struct transfer transfer = {
            .emitter = emitter,
            .instruction = instruction,
            .is_load = ir_opcode(instruction) == LLVMLoad,
            .part = part,
            .lanes = emitter->lanes,
            .components = ir_component_count(type),
            .alignment =
                LLVMGetAlignment(instruction) < size ? LLVMGetAlignment(instruction) : size,
            .wide_type = emit_wide_type(emitter, type, 0),
            .element_size = size,
            .mask = emit_mask(emitter, shape, part),
        };
        if (!shape_is_varying(shape)) {
            transfer.vectors[0] =
                move_scalar(&transfer, emit_linear_address(emitter, address, part, transfer.mask),
                            transfer.is_load ? NULL : emit_scalar(emitter, stored, part, NULL));
        } else {
            for (unsigned i = 0; !transfer.is_load && i < transfer.components; i++)
                transfer.vectors[i] = emit_vector(emitter, stored, part, i);
            move_vectors(&transfer, address);
        }
        for (unsigned i = 0; transfer.is_load && i < emit_slot_count(emitter, instruction); i++)
            emit_slots(emitter, instruction, part)[i] = transfer.vectors[i];
    }
}
