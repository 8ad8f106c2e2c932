// Clang stores a vector's component by loading the vector, changing it and storing all of it. That
// undoes what another work-item has meanwhile written to the other components, which real programs
// do, and which always happens if the two are lanes of one instruction.
//
// Needs indices that are within their vectors. Leaves stores of the changed components alone, where
// the vector is not private and nothing is written between its load and its store.
//
//     v = *p; v[i] = 1; *p = v;    // as clang spells `(*p)[i] = 1`
//     // becomes
//     ((int *)p)[i] = 1;
#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/passes/prepare/load_components.h"
#include "compiler/passes/prepare/passes.h"

struct component {
    LLVMValueRef vector; // or the scalar itself
    unsigned place;
};

static struct component source_of(LLVMValueRef value, unsigned place)
{
    int64_t index;
    if (ir_opcode(value) == LLVMInsertElement && ir_constant(LLVMGetOperand(value, 2), &index))
        return index == place ? source_of(LLVMGetOperand(value, 1), 0)
                              : source_of(LLVMGetOperand(value, 0), place);
    // A shuffle from SPIR-V takes its vectors apart.
    if (ir_opcode(value) == LLVMExtractElement && ir_constant(LLVMGetOperand(value, 1), &index))
        return source_of(LLVMGetOperand(value, 0), (unsigned)index);
    index = ir_opcode(value) == LLVMShuffleVector ? LLVMGetMaskValue(value, place) : -1;
    if (index < 0)
        return (struct component){value, place};
    unsigned count = ir_component_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
    return source_of(LLVMGetOperand(value, index / count), index % count);
}

// Whether a value is a load of what is still in memory when the store comes.
static bool is_old_vector(LLVMValueRef value, LLVMValueRef store)
{
    if (!LLVMIsALoadInst(value) || ir_address(value) != ir_address(store) ||
        !ir_is_vector(LLVMTypeOf(value)))
        return false;
    LLVMValueRef at = LLVMGetPreviousInstruction(store);
    while (at && at != value && !ir_has_effects(at))
        at = LLVMGetPreviousInstruction(at);
    return at == value;
}

static bool is_rearrangement(LLVMValueRef value)
{
    return ir_opcode(value) == LLVMInsertElement || ir_opcode(value) == LLVMShuffleVector;
}

// LLVM would keep a volatile load, and one that is watched would seem to race.
static void erase_if_unused(LLVMValueRef value, LLVMValueRef address)
{
    if (!LLVMIsAInstruction(value) || LLVMGetFirstUse(value))
        return;
    if (is_rearrangement(value) || ir_opcode(value) == LLVMExtractElement) {
        // One at a time, since erasing one operand may otherwise erase the next.
        for (unsigned i = 0; i < ir_operand_count(value); i++) {
            LLVMValueRef operand = LLVMGetOperand(value, i);
            LLVMSetOperand(value, i, LLVMGetPoison(LLVMTypeOf(operand)));
            erase_if_unused(operand, address);
        }
        LLVMInstructionEraseFromParent(value);
    } else if (LLVMIsALoadInst(value) && ir_address(value) == address) {
        LLVMInstructionEraseFromParent(value);
    }
}

static void store_component(LLVMValueRef store, LLVMValueRef component, LLVMValueRef place)
{
    unsigned size = (unsigned)ir_size(LLVMTypeOf(component)), alignment = LLVMGetAlignment(store);
    LLVMValueRef index = LLVMBuildIntCast2(ir.builder, place, LLVMTypeOf(build_i64(0)), false, "");
    LLVMValueRef address =
        LLVMBuildGEP2(ir.builder, LLVMTypeOf(component), ir_address(store), &index, 1, "");
    LLVMSetVolatile(build_store(component, address, size < alignment ? size : alignment),
                    LLVMGetVolatile(store));
}

// Returns whether it has made stores that do all that this one does.
static bool store_changes(LLVMValueRef store, LLVMValueRef value)
{
    build_before(store);
    if (ir_opcode(value) == LLVMInsertElement && is_old_vector(LLVMGetOperand(value, 0), store)) {
        store_component(store, LLVMGetOperand(value, 1), LLVMGetOperand(value, 2));
        return true;
    }
    unsigned count = ir_component_count(LLVMTypeOf(value)), kept = 0;
    bool is_kept[count];
    for (unsigned i = 0; i < count; i++) {
        struct component source = source_of(value, i);
        kept += is_kept[i] = source.place == i && is_old_vector(source.vector, store);
    }
    if (!kept || kept == count)
        return false;
    for (unsigned i = 0; i < count; i++) {
        struct component source = source_of(value, i);
        if (!is_kept[i])
            store_component(store, build_component(source.vector, source.place), build_i64(i));
    }
    return true;
}

static bool narrow(LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0), address = ir_address(store);
    if (!is_rearrangement(value) || ir_element_bits(LLVMTypeOf(value)) % 8 ||
        !store_changes(store, value))
        return false;
    LLVMInstructionEraseFromParent(store);
    erase_if_unused(value, address);
    return true;
}

static void narrow_block(LLVMBasicBlockRef block)
{
    struct list stores = {0};
    EACH_INSTRUCTION (instruction, block)
        if (LLVMIsAStoreInst(instruction) && ir_space(ir_address(instruction)) != IR_PRIVATE)
            list_add(&stores, instruction);
    bool has_changed = false;
    LIST_EACH (LLVMValueRef, store, stores)
        has_changed |= narrow(store);
    // A load of the whole vector would wait for the component to reach the cache.
    if (has_changed)
        load_components_narrow(block);
}

void pass_store_components(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function)
        if (!site_is_in_library(function))
            EACH_BLOCK (block, function)
                narrow_block(block);
}
