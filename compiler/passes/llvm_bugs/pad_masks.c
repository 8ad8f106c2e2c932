// LLVM pads a mask with zeros by a narrow move between mask registers. When it spills the result it
// takes that move for a copy and drops it, so lanes that should be off come back on.
//
// Needs the finished module. Leaves the code generator no mask to pad: lanes are cleared by an
// `and`, and masked accesses fill their registers.
//
//     shuffle(mask8, zeros, <0, ..., 15>)
//     // becomes
//     shuffle(mask8, <0, ..., 7, 0, ..., 7>) & <1, ..., 1, 0, ..., 0>
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/passes/llvm_bugs/passes.h"
#include "compiler/target/target.h"

// A narrower mask is padded by shifts, which are safe.
enum { NARROWEST_MOVE = 8, NARROWEST_REGISTER_BITS = 128 };

static bool is_fixed(LLVMValueRef vector)
{
    return LLVMIsConstant(vector) && !LLVMIsUndef(vector);
}

static bool pads_mask(LLVMValueRef instruction)
{
    return ir_opcode(instruction) == LLVMShuffleVector &&
           ir_element_type(LLVMTypeOf(instruction)) == ir.i1 &&
           (is_fixed(LLVMGetOperand(instruction, 0)) || is_fixed(LLVMGetOperand(instruction, 1)));
}

static void separate_fixed_lanes(LLVMValueRef shuffle)
{
    unsigned fixed_side = is_fixed(LLVMGetOperand(shuffle, 1));
    LLVMValueRef fixed = LLVMGetOperand(shuffle, fixed_side);

    unsigned count = LLVMGetNumMaskElements(shuffle),
             sources = LLVMGetVectorSize(LLVMTypeOf(fixed));
    int indices[count];
    LLVMValueRef kept[count], set[count];
    for (unsigned i = 0; i < count; i++) {
        int index = LLVMGetMaskValue(shuffle, i);
        bool varies = index >= 0 && index / sources != fixed_side;
        indices[i] = (int)((varies ? (unsigned)index : i) % sources);
        kept[i] = build_integer(ir.i1, varies);
        set[i] = index < 0 || varies ? LLVMConstNull(ir.i1)
                                     : LLVMGetAggregateElement(fixed, index % sources);
    }
    build_before(shuffle);
    LLVMValueRef varying = LLVMBuildFreeze(ir.builder, LLVMGetOperand(shuffle, !fixed_side), "");
    varying = build_shuffle(varying, NULL, indices, count);
    varying = build_binary(LLVMAnd, varying, LLVMConstVector(kept, count));
    edit_replace(shuffle, build_binary(LLVMOr, varying, LLVMConstVector(set, count)));
}

static LLVMValueRef padded(LLVMValueRef vector, unsigned count)
{
    int indices[count], length = (int)LLVMGetVectorSize(LLVMTypeOf(vector));
    for (int i = 0; i < (int)count; i++)
        indices[i] = i < length ? i : length;
    return build_shuffle(vector, LLVMConstNull(LLVMTypeOf(vector)), indices, count);
}

// The lanes that LLVM would pad a masked access to by such a move, or 0.
static unsigned padded_length(LLVMValueRef access)
{
    bool is_load = ir_calls_intrinsic(access, "llvm.masked.load");
    if (!is_load && !ir_calls_intrinsic(access, "llvm.masked.store"))
        return 0;
    LLVMTypeRef type = LLVMTypeOf(is_load ? access : LLVMGetOperand(access, 0));
    unsigned count = LLVMGetVectorSize(type), full = NARROWEST_MOVE;
    while (full < count || full * ir_size(ir_element_type(type)) * 8 < NARROWEST_REGISTER_BITS)
        full *= 2;
    return count < NARROWEST_MOVE || count == full ? 0 : full;
}

bool pad_masks_matches(LLVMValueRef instruction)
{
    return target_get()->has_mask_registers &&
           (pads_mask(instruction) || padded_length(instruction));
}

// A load takes (address, mask, default) and a store (value, address, mask).
static void fill_register(LLVMValueRef access)
{
    bool is_load = LLVMTypeOf(access) != ir.none;
    unsigned address = !is_load, mask = address + 1, data = is_load ? 2 : 0;
    LLVMValueRef arguments[3];
    for (unsigned i = 0; i < 3; i++)
        arguments[i] = LLVMGetOperand(access, i);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(arguments[data])), full = padded_length(access);
    build_before(access);
    arguments[data] = padded(arguments[data], full);
    arguments[mask] = padded(arguments[mask], full);
    LLVMTypeRef types[] = {LLVMTypeOf(arguments[data]), LLVMTypeOf(arguments[address])};
    LLVMValueRef call =
        build_intrinsic(is_load ? "llvm.masked.load" : "llvm.masked.store", types, 2, arguments);
    if (is_load)
        edit_replace(access, build_slice(call, count, 0, 1));
    else
        LLVMInstructionEraseFromParent(access);
}

static void pad_function(LLVMValueRef function)
{
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, access, instructions)
        if (padded_length(access))
            fill_register(access);
    instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, shuffle, instructions)
        if (pads_mask(shuffle))
            separate_fixed_lanes(shuffle);
}

void pass_pad_masks(struct kernel *kernel)
{
    (void)kernel;
    if (target_get()->has_mask_registers)
        EACH_FUNCTION (function)
            pad_function(function);
}
