// One part's load or store, in each of the ways that its lanes can lie in memory. Lanes that are
// off touch nothing.
#include "compiler/vectorise/memory/load_store.h"

#include "compiler/ir/build.h"
#include "compiler/vectorise/values.h"
#include "compiler/vectorise/whole_vectors.h"

static LLVMValueRef like_original(const struct transfer *transfer, LLVMValueRef access)
{
    if (!LLVMIsACallInst(access))
        LLVMSetVolatile(access, LLVMGetVolatile(transfer->instruction));
    if (transfer->streams) {
        LLVMMetadataRef one = LLVMValueAsMetadata(build_i32(1));
        LLVMSetMetadata(access, ir_metadata_kind("nontemporal"),
                        LLVMMetadataAsValue(ir.context, LLVMMDNodeInContext2(ir.context, &one, 1)));
    }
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

static LLVMTypeRef lane_type(const struct transfer *transfer)
{
    LLVMTypeRef element = LLVMGetElementType(transfer->wide_type);
    return transfer->components > 1 ? LLVMVectorType(element, transfer->components) : element;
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

// The lanes' vectors are already in the order of memory.
static void move_whole(struct transfer *transfer, LLVMValueRef address)
{
    unsigned lanes = transfer->lanes, count = transfer->components;
    struct transfer whole = *transfer;
    whole.wide_type = LLVMVectorType(LLVMGetElementType(transfer->wide_type), lanes * count);
    LLVMValueRef moved = move_masked(
        &whole, address, transfer->mask ? emit_repeat_lanes(transfer->mask, count) : NULL,
        transfer->is_load ? NULL : build_concatenation(transfer->vectors, count));
    for (unsigned i = 0; transfer->is_load && i < count; i++)
        transfer->vectors[i] = build_slice(moved, lanes, (int)(i * lanes), 1);
}

static void move_piecewise(struct transfer *transfer, struct addresses addresses)
{
    unsigned lanes = transfer->lanes, count = transfer->components;
    if (transfer->mask) {
        LLVMValueRef pointers = emit_pointers(&addresses, 0);
        LLVMValueRef sink = emit_sink(transfer->emitter, ir_element_type(LLVMTypeOf(pointers)),
                                      lane_type(transfer));
        addresses.pointers = build_select(transfer->mask, pointers, build_splat(sink, lanes));
    }
    LLVMValueRef span[count], pieces[lanes], all = NULL;
    if (!transfer->is_load) {
        for (unsigned i = 0; i < count; i++)
            span[i] = transfer->vectors[i];
        if (!transfer->is_whole)
            transpose(span, count, lanes, false);
        all = build_concatenation(span, count);
    }
    for (unsigned lane = 0; lane < lanes; lane++) {
        LLVMValueRef address = emit_lane_address(&addresses, lane), value = NULL;
        if (all)
            value = count > 1 ? build_slice(all, count, (int)(lane * count), 1)
                              : build_component(all, lane);
        pieces[lane] = move_plainly(transfer, address, lane_type(transfer), value);
    }
    if (!transfer->is_load)
        return;
    all = count > 1 ? build_concatenation(pieces, lanes)
                    : build_from_components(transfer->wide_type, pieces);
    for (unsigned i = 0; i < count; i++)
        transfer->vectors[i] = build_slice(all, lanes, (int)(i * lanes), 1);
    if (!transfer->is_whole)
        transpose(transfer->vectors, count, lanes, true);
}

// Where lanes store to one address, the last one wins, as it would one at a time.
static LLVMValueRef last_lane_value(const struct transfer *transfer)
{
    LLVMValueRef lane = build_i32(transfer->lanes - 1), components[transfer->components];
    if (transfer->mask) {
        LLVMValueRef bits = emit_mask_word(transfer->mask);
        LLVMValueRef leading = build_operation("llvm.ctlz", build_binary_constant(LLVMOr, bits, 1),
                                               LLVMConstAllOnes(ir.i1));
        lane = build_binary_constant(LLVMXor, build_resize(leading, ir.i32, false),
                                     ir_bits(LLVMTypeOf(bits)) - 1);
    }
    for (unsigned i = 0; i < transfer->components; i++)
        components[i] = LLVMBuildExtractElement(ir.builder, transfer->vectors[i], lane, "");
    return build_from_components(lane_type(transfer), components);
}

LLVMValueRef transfer_scalar(const struct transfer *transfer, LLVMValueRef address,
                             LLVMValueRef value)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef needed =
        emit_is_needed(emitter, emit_shape(emitter, transfer->instruction), transfer->part);
    if (needed)
        address = build_select(needed, address,
                               emit_sink(emitter, LLVMTypeOf(address), lane_type(transfer)));
    return move_plainly(transfer, address, lane_type(transfer), value);
}

struct access_type transfer_type(const struct transfer *transfer)
{
    return (struct access_type){transfer->is_load, transfer->components,
                                (unsigned)transfer->element_size};
}

static LLVMTypeRef integers(const struct transfer *transfer)
{
    return LLVMVectorType(LLVMIntTypeInContext(ir.context, 8 * (unsigned)transfer->element_size),
                          transfer->lanes);
}

struct transfer transfer_pack(const struct transfer *transfer, struct access_type type)
{
    struct transfer packed = *transfer;
    if (type.components == transfer->components)
        return packed;
    packed.components = 1;
    packed.element_size = type.element_size;
    packed.wide_type = integers(&packed);
    packed.vectors[0] = LLVMConstNull(packed.wide_type);
    for (unsigned i = 0; !transfer->is_load && i < transfer->components; i++) {
        LLVMValueRef piece = LLVMBuildFreeze(ir.builder, transfer->vectors[i], "");
        piece = build_resize(build_cast(LLVMBitCast, piece, integers(transfer)), packed.wide_type,
                             false);
        packed.vectors[0] =
            build_binary(LLVMOr, packed.vectors[0],
                         build_binary_constant(LLVMShl, piece, transfer->element_size * 8 * i));
    }
    return packed;
}

void transfer_unpack(struct transfer *transfer, const struct transfer *packed)
{
    for (unsigned i = 0; transfer->is_load && i < transfer->components; i++) {
        if (packed->components == transfer->components) {
            transfer->vectors[i] = packed->vectors[i];
            continue;
        }
        LLVMValueRef piece =
            build_binary_constant(LLVMLShr, packed->vectors[0], transfer->element_size * 8 * i);
        transfer->vectors[i] = build_cast(
            LLVMBitCast, build_resize(piece, integers(transfer), false), transfer->wide_type);
    }
}

// There is no gather of bytes, but the aligned word around a byte is always on the same page.
static bool gather_within_words(struct transfer *transfer, struct addresses addresses)
{
    struct transfer words = *transfer;
    words.element_size = words.alignment = 4;
    words.wide_type = integers(&words);
    if (!transfer->is_load || transfer->components > 1 ||
        transfer->element_size > transfer->alignment || addresses.pointers ||
        addresses.scale != transfer->element_size ||
        access_classify(transfer_type(&words), transfer->lanes, SHAPE_IRREGULAR).kind !=
            ACCESS_GATHER)
        return false;
    unsigned per_word = 4 / addresses.scale;
    // Words stay as far off as the elements are, since a host may pass shorts at an odd address.
    LLVMValueRef misalignment = build_binary_constant(
        LLVMAnd, build_cast(LLVMPtrToInt, addresses.base, ir.i64), 4 - addresses.scale);
    LLVMValueRef skew = build_splat(
        build_resize(build_binary_constant(LLVMUDiv, misalignment, addresses.scale), ir.i32, false),
        transfer->lanes);
    LLVMValueRef within =
        build_binary(LLVMAdd, build_binary_constant(LLVMAnd, addresses.index, per_word - 1), skew);
    LLVMValueRef shift = build_binary_constant(
        LLVMMul, build_binary_constant(LLVMAnd, within, per_word - 1), 32 / per_word);
    addresses.index =
        build_binary(LLVMAdd, build_binary_constant(LLVMAShr, addresses.index, per_word / 2),
                     build_binary_constant(LLVMLShr, within, per_word / 2));
    addresses.base = build_advance(addresses.base, LLVMBuildNeg(ir.builder, misalignment, ""));
    addresses.scale = 4;
    LLVMValueRef word = move_masked(&words, emit_pointers(&addresses, 0), transfer->mask, NULL);
    transfer->vectors[0] = build_cast(
        LLVMBitCast, build_resize(build_binary(LLVMLShr, word, shift), integers(transfer), false),
        transfer->wide_type);
    return true;
}

void transfer_scattered(struct transfer *transfer, const struct addresses *addresses)
{
    if (transfer->is_whole) {
        move_piecewise(transfer, *addresses);
        return;
    }
    struct access access =
        access_classify(transfer_type(transfer), transfer->lanes, SHAPE_IRREGULAR);
    struct transfer packed = transfer_pack(transfer, access.type);
    if (access.kind == ACCESS_GATHER) {
        for (unsigned i = 0; i < packed.components; i++)
            packed.vectors[i] =
                move_masked(&packed, emit_pointers(addresses, i * packed.element_size), packed.mask,
                            packed.vectors[i]);
    } else if (packed.element_size >= 4 || !gather_within_words(&packed, *addresses)) {
        move_piecewise(&packed, *addresses);
    }
    transfer_unpack(transfer, &packed);
}

void transfer_regular(struct transfer *transfer, LLVMValueRef address, int64_t stride)
{
    if (transfer->is_whole) {
        move_whole(transfer, address);
        return;
    }
    struct access access = access_classify(transfer_type(transfer), transfer->lanes, stride);
    struct transfer packed = transfer_pack(transfer, access.type);
    if (access.kind == ACCESS_CONSECUTIVE) {
        move_consecutive(&packed, address, stride < 0);
    } else if (access.kind == ACCESS_STRIDED) {
        move_strided(&packed, address, access.factor);
    } else if (!transfer->is_load) {
        transfer_scalar(transfer, address, last_lane_value(transfer));
    } else {
        LLVMValueRef value = transfer_scalar(transfer, address, NULL);
        for (unsigned i = 0; i < transfer->components; i++)
            packed.vectors[i] = build_splat(build_component(value, i), transfer->lanes);
    }
    transfer_unpack(transfer, &packed);
}

void transfer_keep(const struct transfer *transfer, LLVMValueRef *variables)
{
    for (unsigned i = 0; transfer->is_load && i < transfer->components; i++) {
        variables[i] = variables[i] ? variables[i] : build_variable(transfer->wide_type);
        build_write(variables[i], transfer->vectors[i]);
    }
}

void transfer_fetch(struct transfer *transfer, const LLVMValueRef *variables)
{
    for (unsigned i = 0; transfer->is_load && i < transfer->components; i++)
        transfer->vectors[i] = build_read(variables[i]);
}
