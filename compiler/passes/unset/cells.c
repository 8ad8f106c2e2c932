#include "compiler/passes/unset/cells.h"

#include "compiler/ir/build.h"
#include "compiler/passes/unset/bits.h"
#include "compiler/passes/unset/driver_calls.h"
#include "compiler/passes/unset/marks.h"

enum { WORD = WEFT_UNSET_WORD, WORD_SHIFT = 2, LARGEST_TESTED = 32 };

static uint64_t stored_size(LLVMTypeRef type)
{
    return LLVMStoreSizeOfType(ir.layout, type);
}

static struct build_choice if_followed(const struct place *place)
{
    return build_if(LLVMBuildIsNotNull(ir.builder, place->cells, ""), BUILD_EVEN);
}

static LLVMValueRef load_cell(const struct place *place, LLVMValueRef word)
{
    LLVMValueRef cell = places_load(place, ir.i8, build_advance(place->cells, word), 1);
    return build_resize(cell, ir.i32, false);
}

static LLVMValueRef load_cell_of_byte(const struct place *place, uint64_t distance)
{
    LLVMValueRef byte = build_advance_constant(place->bytes, (int64_t)distance);
    return load_cell(place, build_binary_constant(LLVMAShr, byte, WORD_SHIFT));
}

// A bit for each unset byte from `first` up to `end`, or of a word's worth of those.
static LLVMValueRef unset_bytes(const struct place *place, uint64_t first, uint64_t end)
{
    uint64_t count = end - first < WORD ? end - first : WORD;
    LLVMValueRef set, within;
    if (place->words && first % WORD + count <= WORD) {
        set = load_cell(place, build_advance_constant(place->words, (int64_t)(first / WORD)));
        within = build_i32((int64_t)(first % WORD));
    } else {
        set = load_cell_of_byte(place, first);
        if (count > 1)
            set = build_binary(
                LLVMOr, set,
                build_binary_constant(LLVMShl, load_cell_of_byte(place, first + count - 1), WORD));
        within = build_resize(build_advance_constant(place->bytes, (int64_t)first), ir.i32, false);
        within = build_binary_constant(LLVMAnd, within, WORD - 1);
    }
    return build_binary_constant(LLVMAnd,
                                 LLVMBuildNot(ir.builder, build_binary(LLVMLShr, set, within), ""),
                                 (1 << count) - 1);
}

// The first product takes bit N to the lowest bit of byte N.
static LLVMValueRef bytes_to_bits(LLVMValueRef bytes)
{
    LLVMValueRef spread = build_binary_constant(LLVMMul, bytes, 0x00204081);
    return build_binary_constant(LLVMMul, build_binary_constant(LLVMAnd, spread, 0x01010101), 0xff);
}

static LLVMValueRef read_component(const struct place *place, uint64_t first, LLVMTypeRef type)
{
    LLVMValueRef shadow = LLVMConstNull(type);
    uint64_t size = stored_size(type);
    for (uint64_t done = 0; done < size; done += WORD) {
        LLVMValueRef bits = bytes_to_bits(unset_bytes(place, first + done, first + size));
        bits = build_binary_constant(LLVMShl, build_resize(bits, type, false), (int64_t)done * 8);
        shadow = build_binary(LLVMOr, shadow, bits);
    }
    return shadow;
}

// Truth values in a vector share bytes.
static bool has_whole_bytes(LLVMTypeRef type)
{
    return !ir_is_vector(type) || ir_element_bits(type) % 8 == 0;
}

LLVMValueRef cells_read(const struct place *place, LLVMTypeRef type)
{
    unsigned count = ir_component_count(type);
    LLVMValueRef *components = SCRATCH_NEW(LLVMValueRef, count + 1);
    if (!has_whole_bytes(type))
        return LLVMConstNull(type);
    struct build_choice choice = if_followed(place);
    for (unsigned i = 0; i < count; i++)
        components[i] =
            read_component(place, ir_component_offset(type, i), ir_component_type(type, i));
    LLVMValueRef shadows[] = {build_from_components(type, components), LLVMConstNull(type)};
    LLVMBasicBlockRef blocks[] = {LLVMGetInsertBlock(ir.builder), choice.otherwise};
    build_end_if(&choice);
    LLVMValueRef shadow = LLVMBuildPhi(ir.builder, type, "");
    LLVMAddIncoming(shadow, shadows, blocks, 2);
    return shadow;
}

// Other work-items may share a cell that this sets in part, so the driver does that, atomically.
// It is only asked to the first time.
static void set_followed(const struct place *place, LLVMValueRef bytes)
{
    int64_t count = 0;
    if (ir_constant(bytes, &count) && place->words && count % WORD == 0) {
        marks_as_shadow(LLVMBuildMemSet(ir.builder, build_advance(place->cells, place->words),
                                        build_integer(ir.i8, WEFT_UNSET_FULL_CELL),
                                        build_i64(count / WORD), 1));
        return;
    }
    bool is_tested = count > 0 && count <= LARGEST_TESTED;
    LLVMValueRef unset = build_i32(!is_tested);
    for (uint64_t done = 0; is_tested && done < (uint64_t)count; done += WORD)
        unset = build_binary(LLVMOr, unset, unset_bytes(place, done, (uint64_t)count));
    struct build_choice choice = build_if(bits_any(unset), BUILD_UNLIKELY);
    driver_calls_note_write(place->cells, place->bytes, bytes, build_i64(0));
    build_end_if(&choice);
}

void cells_set(const struct place *place, LLVMValueRef bytes)
{
    struct build_choice choice = if_followed(place);
    set_followed(place, bytes);
    build_end_if(&choice);
}

static void note_component(const struct place *place, uint64_t first, LLVMValueRef shadow)
{
    uint64_t size = stored_size(LLVMTypeOf(shadow));
    for (uint64_t done = 0; done < size; done += sizeof(uint64_t)) {
        LLVMValueRef bits = build_binary_constant(LLVMLShr, shadow, (int64_t)done * 8);
        uint64_t count = size - done < sizeof(uint64_t) ? size - done : sizeof(uint64_t);
        driver_calls_note_write(place->cells,
                                build_advance_constant(place->bytes, (int64_t)(first + done)),
                                build_i64((int64_t)count), build_resize(bits, ir.i64, false));
    }
}

void cells_write(const struct place *place, LLVMValueRef shadow)
{
    LLVMTypeRef type = LLVMTypeOf(shadow);
    struct build_choice followed = if_followed(place);
    set_followed(place, build_i64((int64_t)stored_size(type)));
    if (!LLVMIsNull(shadow) && has_whole_bytes(type)) {
        struct build_choice choice = build_if(bits_any(shadow), BUILD_UNLIKELY);
        for (unsigned i = 0; i < ir_component_count(type); i++)
            note_component(place, ir_component_offset(type, i), build_component(shadow, i));
        build_end_if(&choice);
    }
    build_end_if(&followed);
}
