// Some build options make the CPU take denormal numbers for zero. What LLVM computes in the CPU's
// place has to agree, or a variant that knows `n` is 1 would return `x` for `x * n`, unflushed.
// LLVM flushes when it folds plain arithmetic on constants, once told to, but not when it removes
// an operation or folds an intrinsic.
//
// pass_mark_flushes needs the item function, not yet inlined into. It leaves llvm.canonicalize
// wherever flushing could be seen. pass_drop_flushes needs a simplified kernel, and removes those
// that an operation beside them makes needless, which is nearly all.
//
//     out[i] = x * n;
//     // becomes, so that it is flushed where n is known to be 1,
//     out[i] = canonicalize(x * n);
#include "compiler/builtins/expand/site.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/prepare/passes.h"

#include <string.h>

#define FLUSH "llvm.canonicalize"

static bool is_half(LLVMValueRef value)
{
    return LLVMGetTypeKind(ir_element_type(LLVMTypeOf(value))) == LLVMHalfTypeKind;
}

// Halves are computed as floats, in which none of them is denormal.
static bool can_be_flushed(LLVMValueRef value)
{
    return ir_is_floating(LLVMTypeOf(value)) && !is_half(value);
}

// Whether the CPU flushes both the operands and the result of this instruction.
static bool flushes(LLVMValueRef instruction)
{
    static const char *const intrinsics[] = {"llvm.fma",   "llvm.sqrt", "llvm.floor", "llvm.ceil",
                                             "llvm.trunc", "llvm.rint", FLUSH,        NULL};
    switch (ir_opcode(instruction)) {
    case LLVMFAdd:
    case LLVMFSub:
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFCmp:
    case LLVMFPExt:
    case LLVMFPTrunc:
        return true;
    default:
        return ir_calls_any_intrinsic(instruction, intrinsics);
    }
}

// LLVM folds these without flushing their operands. Inside the library, whose polynomials would
// double in length, only a widening needs that.
static bool needs_flushed_operands(LLVMValueRef instruction, bool is_in_library)
{
    LLVMValueRef callee = ir_callee(instruction);
    return ir_opcode(instruction) == LLVMFPExt ||
           (callee && !is_in_library && (LLVMGetIntrinsicID(callee) || site_is_in_library(callee)));
}

static void flush_operands(LLVMValueRef instruction)
{
    build_before(instruction);
    for (unsigned i = 0; i < ir_operand_count(instruction); i++)
        if (can_be_flushed(LLVMGetOperand(instruction, i)))
            LLVMSetOperand(instruction, i,
                           build_operation(FLUSH, LLVMGetOperand(instruction, i), NULL));
}

static void flush_result(LLVMValueRef instruction)
{
    LLVMValueRef flushed = NULL;
    struct list users = ir_users(instruction);
    LIST_EACH (LLVMValueRef, user, users) {
        if (flushes(user))
            continue;
        build_after(instruction);
        flushed = flushed ? flushed : build_operation(FLUSH, instruction, NULL);
        edit_replace_operand(user, instruction, flushed);
    }
}

// `x < y ? x : y` may become the CPU's minimum, which flushes what it chooses.
static void flush_chosen(LLVMValueRef comparison)
{
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef value = LLVMGetOperand(comparison, i);
        if (!can_be_flushed(value) || LLVMIsAConstant(value))
            continue;
        struct list users = ir_users(value);
        if (LLVMIsAArgument(value))
            build_at_entry(LLVMGetParamParent(value));
        else
            build_after(value);
        LLVMValueRef flushed = build_operation(FLUSH, value, NULL);
        LIST_EACH (LLVMValueRef, user, users)
            if (LLVMIsASelectInst(user) || LLVMIsAPHINode(user))
                edit_replace_operand(user, value, flushed);
    }
}

static bool computes_with_halves(void)
{
    EACH_FUNCTION (function)
        EACH_BLOCK (block, function)
            EACH_INSTRUCTION (instruction, block)
                if (is_half(instruction))
                    return true;
    return false;
}

// LLVM has one mode for float, and one for all the other types.
static void state_mode(LLVMValueRef function, const char *attribute)
{
    static const char mode[] = "preserve-sign,preserve-sign";
    LLVMAddAttributeAtIndex(
        function, IR_FUNCTION,
        LLVMCreateStringAttribute(ir.context, attribute, strlen(attribute), mode, strlen(mode)));
}

void pass_mark_flushes(struct kernel *kernel)
{
    if (!kernel->facts.flushes_denormals || kernel->facts.debug)
        return;
    run_llvm(kernel, NULL, "function(mem2reg)");
    const char *attribute = computes_with_halves() ? "denormal-fp-math-f32" : "denormal-fp-math";
    EACH_FUNCTION (function) {
        if (LLVMIsDeclaration(function))
            continue;
        state_mode(function, attribute);
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, instruction, instructions) {
            if (needs_flushed_operands(instruction, site_is_in_library(function)))
                flush_operands(instruction);
            if (ir_opcode(instruction) == LLVMFCmp && !site_is_in_library(function))
                flush_chosen(instruction);
            if (flushes(instruction) && can_be_flushed(instruction))
                flush_result(instruction);
        }
    }
}

static void drop_if_needless(LLVMValueRef flush)
{
    LLVMValueRef value = LLVMGetOperand(flush, 0);
    struct list users = ir_users(flush);
    LIST_EACH (LLVMValueRef, user, users)
        if (flushes(value) || flushes(user))
            edit_replace_operand(user, flush, value);
    if (!LLVMGetFirstUse(flush))
        LLVMInstructionEraseFromParent(flush);
}

void pass_drop_flushes(struct kernel *kernel)
{
    if (!kernel->facts.flushes_denormals)
        return;
    EACH_FUNCTION (function) {
        struct list instructions = ir_instructions(function);
        LIST_EACH (LLVMValueRef, instruction, instructions)
            if (ir_calls_intrinsic(instruction, FLUSH))
                drop_if_needless(instruction);
    }
}
