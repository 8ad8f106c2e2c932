// Clang stores a vector's component by loading the vector, changing it and storing all of it. A
// launch that is tracked would seem to read failed bytes, or to heal the other components. One that
// is checked would seem to race for them, or to store unset values.
//
// Needs an inlined kernel. In such a variant, leaves stores of the changed components alone.
//
//     v = *p; v.x = 1; *p = v;
//     // becomes
//     *(int *)p = 1;
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/checks/passes.h"

// Whether a component is that of the vector at `place` in what was loaded.
static bool is_kept(LLVMValueRef value, unsigned component, LLVMValueRef load, unsigned place)
{
    int64_t index;
    if (ir_opcode(value) == LLVMInsertElement)
        return ir_constant(LLVMGetOperand(value, 2), &index) && index != component &&
               is_kept(LLVMGetOperand(value, 0), component, load, place);
    if (ir_opcode(value) != LLVMShuffleVector)
        return value == load && component == place;
    index = LLVMGetMaskValue(value, component);
    unsigned count = ir_component_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
    return index >= 0 && is_kept(LLVMGetOperand(value, index / count), index % count, load, place);
}

// The load of the same vector, if nothing is written between it and the store.
static LLVMValueRef find_load(LLVMValueRef store)
{
    for (LLVMValueRef at = LLVMGetPreviousInstruction(store); at && !ir_has_effects(at);
         at = LLVMGetPreviousInstruction(at))
        if (LLVMIsALoadInst(at) && ir_address(at) == ir_address(store) &&
            ir_element_type(LLVMTypeOf(at)) == ir_element_type(ir_access_type(store)))
            return at;
    return NULL;
}

static void split(LLVMValueRef store, LLVMValueRef load)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    unsigned count = ir_component_count(LLVMTypeOf(value)), kept = 0;
    for (unsigned i = 0; i < count; i++)
        kept |= (unsigned)is_kept(value, i, load, i) << i;
    if (!kept)
        return;
    build_before(store);
    int64_t size = (int64_t)ir_size(ir_element_type(LLVMTypeOf(value)));
    for (unsigned i = 0; i < count; i++)
        if (!(kept >> i & 1))
            build_store(build_component(value, i),
                        build_advance_constant(ir_address(store), i * size), 1);
    LLVMInstructionEraseFromParent(store);
}

void pass_store_components(struct kernel *kernel)
{
    if (!kernel->variant->tracks && !kernel->variant->checks)
        return;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, store, instructions) {
            bool is_vector = LLVMIsAStoreInst(store) && ir_is_vector(ir_access_type(store)) &&
                             !LLVMGetVolatile(store);
            LLVMValueRef load = is_vector ? find_load(store) : NULL;
            if (load)
                split(store, load);
        }
    }
    run_llvm(kernel, NULL, "function(instsimplify,dce)");
}
