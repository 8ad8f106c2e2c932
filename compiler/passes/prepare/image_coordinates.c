// With the limits below, a float holds each step of such a sum exactly unless the integer passes
// 2^15. The coordinate is then outside every image that can be sampled, however it is rounded.
#include "compiler/passes/prepare/image_coordinates.h"

#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"

// Constants are counted in steps, of which a pixel has STEPS.
enum { STEPS = 256, LARGEST_TERM = 128 * STEPS, MOST_TERMS = 8, FAR_OUTSIDE = 1 << 20 };

// One component of a value, plus a constant.
struct sum {
    LLVMValueRef value;
    unsigned component;
    int steps;
    unsigned terms;
};

static bool add_term(struct sum *sum, LLVMValueRef term, int sign)
{
    if (LLVMIsAConstant(term) && ir_is_vector(LLVMTypeOf(term)))
        term = LLVMGetAggregateElement(term, sum->component);
    if (!term || !LLVMIsAConstantFP(term) || sum->terms == MOST_TERMS)
        return false;
    LLVMBool loses;
    double steps = LLVMConstRealGetDouble(term, &loses) * STEPS;
    if (!(steps >= -LARGEST_TERM && steps <= LARGEST_TERM) || steps != (int)steps)
        return false;
    sum->steps += sign * (int)steps;
    sum->terms++;
    return true;
}

// Moves from an instruction to the operand that the component comes from.
static bool step_back(struct sum *sum)
{
    LLVMValueRef value = sum->value;
    unsigned operand = 0;
    int64_t index;
    switch (ir_opcode(value)) {
    case LLVMFAdd:
    case LLVMFSub:
        operand = ir_opcode(value) == LLVMFAdd && LLVMIsAConstant(LLVMGetOperand(value, 0));
        if (!add_term(sum, LLVMGetOperand(value, !operand), ir_opcode(value) == LLVMFAdd ? 1 : -1))
            return false;
        break;
    case LLVMCall:
        if (!ir_calls_intrinsic(value, "llvm.canonicalize"))
            return false;
        break;
    case LLVMExtractElement:
        if (!ir_constant(LLVMGetOperand(value, 1), &index) ||
            (uint64_t)index >= ir_component_count(LLVMTypeOf(LLVMGetOperand(value, 0))))
            return false;
        sum->component = (unsigned)index;
        break;
    case LLVMInsertElement:
        if (!ir_constant(LLVMGetOperand(value, 2), &index))
            return false;
        operand = index == sum->component;
        sum->component = operand ? 0 : sum->component;
        break;
    case LLVMShuffleVector: {
        unsigned count = ir_component_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
        index = LLVMGetMaskValue(value, sum->component);
        if (index < 0)
            return false;
        operand = (unsigned)index / count;
        sum->component = (unsigned)index % count;
        break;
    }
    default:
        return false;
    }
    sum->value = LLVMGetOperand(value, operand);
    return true;
}

static LLVMValueRef build_bounded(const char *operation, LLVMValueRef integer, int64_t bound)
{
    return build_operation(operation, integer, build_integer(LLVMTypeOf(integer), bound));
}

static LLVMValueRef build_index(const struct sum *sum, int pixels)
{
    bool is_signed = ir_opcode(sum->value) == LLVMSIToFP;
    LLVMValueRef integer = build_component(LLVMGetOperand(sum->value, 0), sum->component);
    if (ir_bits(LLVMTypeOf(integer)) < 32)
        integer = build_resize(integer, ir.i32, is_signed);
    if (is_signed)
        integer = build_bounded("llvm.smax", integer, -FAR_OUTSIDE);
    integer = build_bounded(is_signed ? "llvm.smin" : "llvm.umin", integer, FAR_OUTSIDE);
    return LLVMBuildNSWAdd(ir.builder, build_resize(integer, ir.i32, true), build_i32(pixels), "");
}

static void fold(LLVMValueRef call, bool wants_index)
{
    struct sum sum = {.value = LLVMGetOperand(call, 0)};
    while (ir_opcode(sum.value) != LLVMSIToFP && ir_opcode(sum.value) != LLVMUIToFP)
        if (!step_back(&sum))
            return;
    int fraction = sum.steps & (STEPS - 1);
    build_before(call);
    edit_replace(call, wants_index ? build_index(&sum, (sum.steps - fraction) / STEPS)
                                   : LLVMConstReal(LLVMTypeOf(call), (double)fraction / STEPS));
}

void image_coordinates_fold(LLVMValueRef function)
{
    struct list instructions = ir_instructions(function);
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        bool wants_index = ir_calls(instruction, SITE_LIBRARY_PREFIX "specialised_index");
        if (wants_index || ir_calls(instruction, SITE_LIBRARY_PREFIX "specialised_fraction"))
            fold(instruction, wants_index);
    }
}
