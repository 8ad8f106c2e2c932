#include "compiler/passes/unset/places.h"

#include "compiler/abi/unset.h"
#include "compiler/ir/build.h"
#include "compiler/ir/pointers.h"
#include "compiler/passes/unset/driver_calls.h"
#include "compiler/passes/unset/marks.h"

// A small variable may be read wider than it was written, as a vector of three is.
enum { CLEARED_BYTES = 64 };

struct request {
    struct places *places;
    enum companion companion;
    LLVMTypeRef type;
};

static LLVMValueRef private_copy(LLVMValueRef variable)
{
    LLVMTypeRef type = LLVMGetAllocatedType(variable);
    uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0));
    type = count == 1 ? type : LLVMArrayType2(type, count);
    LLVMValueRef copy = build_variable(type);
    LLVMSetAlignment(copy, LLVMGetAlignment(variable));
    build_after(copy);
    if (ir_size(type) <= CLEARED_BYTES)
        marks_as_shadow(LLVMBuildMemSet(ir.builder, copy, LLVMConstNull(ir.i8),
                                        build_i64((int64_t)ir_size(type)), LLVMGetAlignment(copy)));
    return copy;
}

static LLVMValueRef of_root(const struct request *request, LLVMValueRef root)
{
    const struct taint *taint = request->places->taint;
    build_at_entry(request->places->function);
    unsigned argument;
    if (families_is_buffer(taint->families->kernel, root, &argument)) {
        if (request->companion == COMPANION_CELLS)
            return driver_calls_find_cells(argument);
        if (request->companion == COMPANION_BUFFER)
            return build_i32(taint_first_origin(taint, root));
    }
    if (request->companion > COMPANION_ORIGINS || families_is_nothing(root))
        return LLVMConstNull(request->type);
    if (LLVMIsAAllocaInst(root))
        return private_copy(root);
    unsigned origin = taint_first_origin(taint, root);
    bool of_origins = request->companion == COMPANION_ORIGINS;
    return local_shadows_get(request->places->locals, root, of_origins,
                             of_origins ? unset_origin_byte(origin)
                             : origin   ? UINT8_MAX
                                        : 0);
}

static LLVMValueRef step(const struct request *request, LLVMValueRef gep, LLVMValueRef base)
{
    if (request->companion <= COMPANION_ORIGINS) {
        unsigned count = (unsigned)LLVMGetNumOperands(gep) - 1;
        LLVMValueRef indices[count + 1];
        for (unsigned i = 0; i < count; i++)
            indices[i] = LLVMGetOperand(gep, i + 1);
        return LLVMBuildGEP2(ir.builder, LLVMGetGEPSourceElementType(gep), base, indices, count,
                             "");
    }
    if (request->companion < COMPANION_BYTES)
        return base;
    int64_t unit = request->companion == COMPANION_WORDS ? WEFT_UNSET_WORD : 1;
    struct ir_offsets offsets = ir_gep_offsets(gep);
    for (unsigned i = 0; i < offsets.count; i++) {
        LLVMValueRef index = build_resize(offsets.terms[i].index, ir.i64, true);
        base = build_advance(base,
                             build_binary_constant(LLVMMul, index, offsets.terms[i].scale / unit));
    }
    return build_advance_constant(base, offsets.offset / unit);
}

static LLVMValueRef companion_of(const struct request *request, LLVMValueRef pointer);

static LLVMValueRef of_phi(const struct request *request, LLVMValueRef phi)
{
    build_before(phi);
    LLVMValueRef own = LLVMBuildPhi(ir.builder, request->type, "");
    map_put(&request->places->companions[request->companion], phi, own);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = companion_of(request, LLVMGetIncomingValue(phi, i));
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        LLVMAddIncoming(own, &value, &from, 1);
    }
    return own;
}

static LLVMValueRef companion_of(const struct request *request, LLVMValueRef pointer)
{
    struct map *known = &request->places->companions[request->companion];
    if (map_get(known, pointer))
        return map_get(known, pointer);
    if (LLVMIsAPHINode(pointer))
        return of_phi(request, pointer);
    struct list sources = pointers_sources(pointer);
    for (unsigned i = 0; i < sources.count; i++)
        sources.items[i] = companion_of(request, sources.items[i]);
    if (map_get(known, pointer)) // by way of a phi
        return map_get(known, pointer);
    LLVMValueRef own = sources.count ? sources.items[0] : of_root(request, pointer);
    if (sources.count && LLVMIsAInstruction(pointer))
        build_before(pointer);
    if (ir_operation(pointer) == LLVMGetElementPtr)
        own = step(request, pointer, own);
    else if (sources.count == 2)
        own = build_select(LLVMGetOperand(pointer, 0), own, sources.items[1]);
    map_put(known, pointer, own);
    return own;
}

static LLVMValueRef find(struct places *places, LLVMValueRef address, enum companion companion,
                         LLVMTypeRef type)
{
    return companion_of(&(struct request){places, companion, type}, address);
}

static bool moves_by_words(LLVMValueRef address)
{
    struct list work = {0};
    struct map seen = {0};
    list_add_once(&work, &seen, address);
    LIST_EACH (LLVMValueRef, pointer, work) {
        struct list sources = pointers_sources(pointer);
        LIST_EACH (LLVMValueRef, source, sources)
            list_add_once(&work, &seen, source);
        if (ir_operation(pointer) != LLVMGetElementPtr)
            continue;
        struct ir_offsets offsets = ir_gep_offsets(pointer);
        int64_t steps = offsets.offset;
        for (unsigned i = 0; i < offsets.count; i++)
            steps |= offsets.terms[i].scale;
        if (steps % WEFT_UNSET_WORD)
            return false;
    }
    return true;
}

static void find_in_buffer(struct places *places, LLVMValueRef address, struct place *place)
{
    place->cells = find(places, address, COMPANION_CELLS, ir.pointer);
    place->bytes = find(places, address, COMPANION_BYTES, ir.i64);
    place->origin = find(places, address, COMPANION_BUFFER, ir.i32);
    if (moves_by_words(address))
        place->words = find(places, address, COMPANION_WORDS, ir.i64);
}

struct place places_find(struct places *places, LLVMValueRef access, LLVMValueRef address,
                         unsigned alignment)
{
    const struct family *family = families_of(places->taint->families, address);
    struct place place = {.alignment = alignment,
                          .is_volatile = ir_address(access) && LLVMGetVolatile(access),
                          .origin = build_i32(family->origin)};
    if (family->kind == FAMILY_BUFFER && !(places->taint->trusts_buffers && family->is_read)) {
        find_in_buffer(places, address, &place);
    } else if (family->kind <= FAMILY_LOCAL && family->origin != ORIGIN_NONE) {
        LLVMTypeRef type = LLVMTypeOf(family->roots.items[0]);
        place.shadow = find(places, address, COMPANION_SHADOW, type);
        if (family->origin == ORIGIN_ANY)
            place.origins = find(places, address, COMPANION_ORIGINS, type);
    }
    build_before(access);
    if (place.cells && !place.words && alignment >= WEFT_UNSET_WORD)
        place.words = build_binary_constant(LLVMAShr, place.bytes, __builtin_ctz(WEFT_UNSET_WORD));
    return place;
}

LLVMValueRef places_load(const struct place *place, LLVMTypeRef type, LLVMValueRef address,
                         unsigned alignment)
{
    LLVMValueRef load = marks_as_shadow(build_load(type, address, alignment));
    LLVMSetVolatile(load, place->is_volatile);
    return load;
}

struct place places_advance(struct place place, LLVMValueRef steps, unsigned step_size)
{
    LLVMValueRef bytes = build_binary_constant(LLVMMul, steps, step_size);
    LLVMValueRef *moved[] = {&place.shadow, &place.origins, &place.bytes};
    for (unsigned i = 0; i < sizeof moved / sizeof *moved; i++)
        if (*moved[i])
            *moved[i] = build_advance(*moved[i], bytes);
    place.words =
        place.words && step_size == WEFT_UNSET_WORD ? build_advance(place.words, steps) : NULL;
    place.alignment = place.alignment < step_size ? place.alignment : step_size;
    return place;
}
