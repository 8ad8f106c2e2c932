#include "compiler/vectorise/memory/permuted_loads.h"

#include "compiler/ir/build.h"
#include "compiler/target/target.h"
#include "compiler/vectorise/memory/load_store.h"
#include "compiler/vectorise/values.h"

enum { SMALLEST_PAGE = 4096 };

struct place {
    LLVMValueRef start;
    LLVMValueRef offsets; // of each lane, in bytes
    LLVMValueRef holds;   // NULL when the lanes are sure to be inside
};

static int64_t bytes_of(const struct small_table *table)
{
    return (int64_t)table->vectors * (target_get()->vector_bits / 8);
}

static LLVMValueRef frozen(LLVMValueRef value)
{
    return LLVMBuildFreeze(ir.builder, value, "");
}

static struct place table_place(const struct transfer *transfer, const struct small_table *table)
{
    struct emitter *emitter = transfer->emitter;
    LLVMValueRef entries = build_resize(emit_vector(emitter, table->entry, transfer->part, 0),
                                        LLVMVectorType(ir.i32, transfer->lanes), true);
    entries = build_binary_constant(LLVMSub, entries, table->first_entry);
    struct place place = {.offsets = build_binary_constant(LLVMMul, entries, table->entry_size)};
    LLVMValueRef first = build_i64(table->first_entry);
    if (table->row.count || table->row.constant) {
        LLVMValueRef row = frozen(build_advance_constant(
            emit_shared_terms(emitter, &table->row, ir.i32, transfer->part), table->row.constant));
        first = build_binary(LLVMAdd, first, build_resize(row, ir.i64, true));
        // Far from where the sum wraps, however it is extended.
        place.holds = build_compare_constant(LLVMIntULT, first, INT32_MAX / 2);
    }
    place.start = build_advance(emit_shared_terms(emitter, &table->start, ir.i64, transfer->part),
                                build_binary_constant(LLVMMul, first, table->entry_size));
    place.start = build_advance_constant(build_advance_constant(place.start, table->start.constant),
                                         transfer->offset);
    return place;
}

// Starts at the vector that the first lane is in, since its neighbours may be on either side of it.
static struct place nearby_place(const struct transfer *transfer, const struct small_table *table,
                                 const struct addresses *addresses)
{
    int64_t used = transfer->components * transfer->element_size;
    int64_t last = (bytes_of(table) - used) / addresses->scale;
    int64_t per_vector = bytes_of(table) / table->vectors / addresses->scale;
    LLVMValueRef index = frozen(addresses->index);
    LLVMValueRef first = build_binary_constant(LLVMAnd, build_component(index, 0), -per_vector);
    LLVMValueRef distances = build_binary(LLVMSub, index, build_splat(first, transfer->lanes));
    LLVMValueRef strays = build_compare_constant(LLVMIntUGT, distances, last);
    LLVMValueRef offset =
        build_binary_constant(LLVMMul, build_resize(first, ir.i64, true), addresses->scale);
    return (struct place){
        .start = build_advance(addresses->base, offset),
        .offsets = build_binary_constant(LLVMMul, distances, addresses->scale),
        .holds =
            build_both(build_compare_constant(LLVMIntSLT, first, INT32_MAX - last),
                       LLVMBuildNot(ir.builder, emit_any(build_both(transfer->mask, strays)), ""))};
}

static LLVMValueRef is_readable(const struct transfer *transfer, LLVMValueRef start, int64_t bytes)
{
    LLVMValueRef within =
        build_binary_constant(LLVMAnd, build_cast(LLVMPtrToInt, start, ir.i64), SMALLEST_PAGE - 1);
    return build_both(transfer->mask ? emit_any(transfer->mask) : NULL,
                      build_compare_constant(LLVMIntULE, within, SMALLEST_PAGE - bytes));
}

static LLVMValueRef pick_words(const LLVMValueRef *vectors, unsigned count, LLVMValueRef words)
{
    if (count == 1)
        return build_intrinsic(target_get()->permutation, NULL, 0,
                               (LLVMValueRef[]){vectors[0], words});
    int64_t half = (int64_t)count / 2 * LLVMGetVectorSize(LLVMTypeOf(words));
    LLVMValueRef is_lower =
        build_compare_constant(LLVMIntEQ, build_binary_constant(LLVMAnd, words, half), 0);
    LLVMValueRef lower = pick_words(vectors, count / 2, words);
    return build_select(is_lower, lower, pick_words(vectors + count / 2, count / 2, words));
}

static void pick(struct transfer *transfer, const struct small_table *table, struct place place)
{
    LLVMTypeRef words = LLVMTypeOf(place.offsets);
    LLVMTypeRef elements = LLVMVectorType(
        LLVMIntTypeInContext(ir.context, 8 * (unsigned)transfer->element_size), transfer->lanes);
    LLVMValueRef vectors[table->vectors];
    for (unsigned i = 0; i < table->vectors; i++)
        vectors[i] = frozen(build_load(
            words, build_advance_constant(place.start, (int64_t)(i * ir_size(words))), 1));
    for (unsigned i = 0; i < transfer->components; i++) {
        LLVMValueRef offsets =
            build_binary_constant(LLVMAdd, place.offsets, i * transfer->element_size);
        LLVMValueRef picked =
            pick_words(vectors, table->vectors, build_binary_constant(LLVMLShr, offsets, 2));
        LLVMValueRef bytes = build_binary_constant(LLVMAnd, offsets, 4 - transfer->element_size);
        picked = build_binary(LLVMLShr, picked, build_binary_constant(LLVMShl, bytes, 3));
        transfer->vectors[i] =
            build_cast(LLVMBitCast, build_resize(picked, elements, false), transfer->wide_type);
    }
}

void transfer_permuted(struct transfer *transfer, const struct small_table *table,
                       const struct addresses *addresses)
{
    struct transfer packed = transfer_pack(transfer, access_packed(transfer_type(transfer)));
    if (!table->entry && (addresses->pointers || addresses->scale % packed.element_size)) {
        transfer_scattered(transfer, addresses);
        return;
    }
    kernel_note(transfer->emitter->shapes->kernel, WEFT_OPT_SMALL_TABLES);
    struct place place =
        table->entry ? table_place(&packed, table) : nearby_place(&packed, table, addresses);
    LLVMValueRef variables[TRANSFER_MAX_COMPONENTS] = {NULL};
    place.start = frozen(place.start);
    struct build_choice choice = build_if(
        build_both(place.holds, is_readable(&packed, place.start, bytes_of(table))), BUILD_LIKELY);
    pick(&packed, table, place);
    transfer_keep(&packed, variables);
    build_else(&choice);
    transfer_scattered(&packed, addresses);
    transfer_keep(&packed, variables);
    build_end_if(&choice);
    transfer_fetch(&packed, variables);
    transfer_unpack(transfer, &packed);
}
