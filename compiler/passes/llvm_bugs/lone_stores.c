// LLVM turns a masked store with one fixed lane into a plain one. If it has already folded a
// truncation into it, it writes the whole untruncated element (llvm-project issue 179489).
//
// Needs the finished module. Leaves the code generator no such store.
//
//     masked_store(v, p, <0, 0, 1, 0>)
//     // becomes
//     p[2] = v[2]
#include "compiler/ir/build.h"
#include "compiler/passes/llvm_bugs/passes.h"

enum { VALUE, ADDRESS, MASK };

// The only lane that a constant mask turns on, or -1.
static int lone_lane(LLVMValueRef mask)
{
    if (!LLVMIsConstant(mask))
        return -1;
    int found = -1;
    for (unsigned lane = 0; lane < LLVMGetVectorSize(LLVMTypeOf(mask)); lane++) {
        if (LLVMGetAggregateElement(mask, lane) != LLVMConstAllOnes(ir.i1))
            continue;
        if (found >= 0)
            return -1;
        found = (int)lane;
    }
    return found;
}

static void store_lane(LLVMValueRef store, unsigned lane)
{
    build_before(store);
    LLVMValueRef element = build_component(LLVMGetOperand(store, VALUE), lane);
    int64_t offset = (int64_t)(lane * ir_size(LLVMTypeOf(element)));
    build_store(element, build_advance_constant(LLVMGetOperand(store, ADDRESS), offset), 1);
    LLVMInstructionEraseFromParent(store);
}

bool lone_stores_matches(LLVMValueRef instruction)
{
    return ir_calls_intrinsic(instruction, "llvm.masked.store") &&
           lone_lane(LLVMGetOperand(instruction, MASK)) >= 0;
}

void pass_lower_lone_stores(struct kernel *kernel)
{
    (void)kernel;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, store, instructions)
            if (lone_stores_matches(store))
                store_lane(store, (unsigned)lone_lane(LLVMGetOperand(store, MASK)));
    }
}
