#include "compiler/passes/unset/memory.h"

#include "compiler/abi/unset.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/unset/bits.h"
#include "compiler/passes/unset/cells.h"
#include "compiler/passes/unset/marks.h"

static LLVMValueRef origin_byte(LLVMValueRef origin)
{
    return build_select(build_compare_constant(LLVMIntULE, origin, UINT8_MAX),
                        build_resize(origin, ir.i8, false), LLVMConstNull(ir.i8));
}

// That of some unset component, from its first byte.
static LLVMValueRef read_origin(const struct place *place, LLVMValueRef bits)
{
    LLVMTypeRef type = LLVMTypeOf(bits);
    LLVMValueRef origins = places_load(place, type, place->origins, place->alignment);
    LLVMValueRef origin = build_i32(0);
    for (unsigned i = 0; i < ir_component_count(type); i++) {
        LLVMValueRef own = build_resize(build_component(origins, i), ir.i32, false);
        origin = build_select(bits_any(build_component(bits, i)),
                              build_binary_constant(LLVMAnd, own, UINT8_MAX), origin);
    }
    return origin;
}

static void write_origin(const struct place *place, struct shadow shadow)
{
    LLVMTypeRef type = LLVMTypeOf(shadow.bits);
    unsigned count = ir_component_count(type);
    LLVMValueRef byte = origin_byte(shadow.origin);
    LLVMValueRef *components = SCRATCH_NEW(LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        components[i] = build_binary_constant(
            LLVMMul, build_resize(byte, ir_component_type(type, i), false), 0x0101010101010101);
    marks_as_shadow(
        build_store(build_from_components(type, components), place->origins, place->alignment));
}

// These two need the builder at a block's end for a buffer.
static struct shadow read_at(const struct place *place, LLVMTypeRef type)
{
    struct shadow shadow = {LLVMConstNull(type), place->origin};
    if (place->cells)
        shadow.bits = cells_read(place, type);
    if (place->shadow)
        shadow.bits = places_load(place, type, place->shadow, place->alignment);
    if (place->origins)
        shadow.origin = read_origin(place, shadow.bits);
    return shadow;
}

static void write_at(const struct place *place, struct shadow shadow)
{
    if (place->cells)
        cells_write(place, shadow.bits);
    if (place->shadow)
        marks_as_shadow(build_store(shadow.bits, place->shadow, place->alignment));
    if (place->origins && !LLVMIsNull(shadow.bits))
        write_origin(place, shadow);
}

struct shadow shadow_read(const struct place *place, LLVMTypeRef type, LLVMValueRef next)
{
    if (!place->cells)
        return read_at(place, bits_type(type));
    edit_split_before(next);
    struct shadow shadow = read_at(place, bits_type(type));
    edit_rejoin(next);
    return shadow;
}

void shadow_write(const struct place *place, struct shadow shadow, LLVMValueRef next)
{
    if (place->cells)
        edit_split_before(next);
    write_at(place, shadow);
    if (place->cells)
        edit_rejoin(next);
}

static void fill_bytes(LLVMValueRef start, unsigned alignment, LLVMValueRef byte,
                       LLVMValueRef bytes)
{
    if (start)
        marks_as_shadow(LLVMBuildMemSet(ir.builder, start, byte, bytes, alignment));
}

void shadow_fill(const struct place *place, struct shadow byte, LLVMValueRef bytes,
                 LLVMValueRef next)
{
    fill_bytes(place->shadow, place->alignment, byte.bits, bytes);
    if (place->origins && !LLVMIsNull(byte.bits))
        fill_bytes(place->origins, place->alignment, origin_byte(byte.origin), bytes);
    if (!place->cells)
        return;
    edit_split_before(next);
    cells_set(place, bytes);
    edit_rejoin(next);
}

static void copy_in_steps(const struct place *to, const struct place *from, LLVMValueRef bytes,
                          LLVMValueRef next)
{
    int64_t known;
    unsigned size =
        ir_constant(bytes, &known) && known % WEFT_UNSET_WORD == 0 ? WEFT_UNSET_WORD : 1;
    edit_split_before(next);
    struct build_choice choice = build_if(LLVMBuildIsNotNull(ir.builder, bytes, ""), BUILD_EVEN);
    struct build_loop loop = build_loop(build_i64(0));
    struct place source = places_advance(*from, loop.counter, size);
    struct place target = places_advance(*to, loop.counter, size);
    write_at(&target, read_at(&source, LLVMIntTypeInContext(ir.context, 8 * size)));
    build_end_loop(loop, build_i64(1), build_binary_constant(LLVMUDiv, bytes, size));
    build_end_if(&choice);
    edit_rejoin(next);
}

void shadow_copy(const struct place *to, const struct place *from, LLVMValueRef bytes,
                 LLVMValueRef next)
{
    if (!from->shadow && !from->cells) {
        shadow_fill(to, (struct shadow){LLVMConstNull(ir.i8), NULL}, bytes, next);
        return;
    }
    if (to->cells || (to->shadow && from->cells)) {
        copy_in_steps(to, from, bytes, next);
        return;
    }
    __auto_type copy =
        ir_calls_intrinsic(next, "llvm.memmove") ? LLVMBuildMemMove : LLVMBuildMemCpy;
    if (to->shadow)
        marks_as_shadow(
            copy(ir.builder, to->shadow, to->alignment, from->shadow, from->alignment, bytes));
    if (to->origins && from->origins)
        marks_as_shadow(
            copy(ir.builder, to->origins, to->alignment, from->origins, from->alignment, bytes));
    else if (to->origins)
        fill_bytes(to->origins, to->alignment, origin_byte(from->origin), bytes);
}
