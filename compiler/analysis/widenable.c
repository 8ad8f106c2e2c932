#include "compiler/analysis/widenable.h"

#include "compiler/analysis/access_kinds.h"
#include "compiler/builtins/primitives.h"
#include "compiler/kernel/check_calls.h"
#include "compiler/kernel/sub_groups.h"

static const struct elementwise intrinsics[] = {
    {"llvm.fma", 3, false},        {"llvm.fabs", 1, false},         {"llvm.sqrt", 1, false},
    {"llvm.smin", 2, false},       {"llvm.smax", 2, false},         {"llvm.umin", 2, false},
    {"llvm.umax", 2, false},       {"llvm.minnum", 2, false},       {"llvm.maxnum", 2, false},
    {"llvm.minimum", 2, false},    {"llvm.maximum", 2, false},      {"llvm.minimumnum", 2, false},
    {"llvm.maximumnum", 2, false}, {"llvm.copysign", 2, false},     {"llvm.floor", 1, false},
    {"llvm.ceil", 1, false},       {"llvm.trunc", 1, false},        {"llvm.rint", 1, false},
    {"llvm.nearbyint", 1, false},  {"llvm.round", 1, false},        {"llvm.roundeven", 1, false},
    {"llvm.abs", 1, false},        {"llvm.ctlz", 1, false},         {"llvm.cttz", 1, false},
    {"llvm.ctpop", 1, false},      {"llvm.bswap", 1, false},        {"llvm.bitreverse", 1, false},
    {"llvm.fshl", 3, false},       {"llvm.fshr", 3, false},         {"llvm.sadd.sat", 2, false},
    {"llvm.uadd.sat", 2, false},   {"llvm.ssub.sat", 2, false},     {"llvm.usub.sat", 2, false},
    {"llvm.fmuladd", 3, false},    {"llvm.canonicalize", 1, false}, {"llvm.fptosi.sat", 1, true},
    {"llvm.fptoui.sat", 1, true},  {"llvm.scmp", 2, true},          {"llvm.ucmp", 2, true},
    {"llvm.is.fpclass", 1, false}, {PRIMITIVE_RSQRT, 1, false},
};

static const char *const overflowing[] = {"llvm.uadd.with.overflow",
                                          "llvm.sadd.with.overflow",
                                          "llvm.usub.with.overflow",
                                          "llvm.ssub.with.overflow",
                                          "llvm.umul.with.overflow",
                                          "llvm.smul.with.overflow",
                                          NULL};

const struct elementwise *widenable_intrinsic(LLVMValueRef call)
{
    for (unsigned i = 0; i < sizeof intrinsics / sizeof *intrinsics; i++)
        if (ir_calls_intrinsic(call, intrinsics[i].name))
            return &intrinsics[i];
    return NULL;
}

bool widenable_reports_overflow(LLVMValueRef call)
{
    return ir_calls_any_intrinsic(call, overflowing);
}

bool widenable_instruction(LLVMValueRef instruction)
{
    if (ir_address(instruction))
        return access_can_widen(instruction);
    if (ir_opcode(instruction) == LLVMCall)
        return widenable_intrinsic(instruction) ||
               (widenable_reports_overflow(instruction) &&
                !ir_is_vector(LLVMTypeOf(LLVMGetOperand(instruction, 0))));
    return ir_is_arithmetic(instruction);
}

// The answer is kept on the function, since a tree of calls has exponentially many paths.
#define COMPUTES_TAG "weft.computes"

static void keep_answer(LLVMValueRef function, bool computes)
{
    LLVMAddTargetDependentFunctionAttr(function, COMPUTES_TAG, computes ? "yes" : "");
}

static bool only_computes(LLVMValueRef function)
{
    EACH_BLOCK (block, function)
        EACH_INSTRUCTION (instruction, block) {
            if (bounds_is_stray_read(instruction) || bounds_is_vote(instruction))
                continue;
            bool is_own_call = LLVMIsACallInst(instruction) && !ir_is_arithmetic(instruction);
            if (is_own_call ? !widenable_call(instruction)
                            : ir_has_effects(instruction) || LLVMIsAAllocaInst(instruction))
                return false;
        }
    return true;
}

bool widenable_call(LLVMValueRef call)
{
    LLVMValueRef callee = ir_callee(call);
    if (!callee || LLVMIsDeclaration(callee) || LLVMTypeOf(call) == ir.none)
        return false;
    LLVMAttributeRef answer =
        LLVMGetStringAttributeAtIndex(callee, IR_FUNCTION, COMPUTES_TAG, sizeof COMPUTES_TAG - 1);
    unsigned length = 0;
    if (answer)
        return LLVMGetStringAttributeValue(answer, &length) && length;
    keep_answer(callee, false); // for a function that calls itself
    bool computes = only_computes(callee);
    keep_answer(callee, computes);
    return computes;
}

bool widenable_lanes_agree(const struct shapes *shapes, LLVMValueRef primitive)
{
    if (shapes->scope == SHAPE_GROUP)
        return false;
    if (ir_calls_intrinsic(primitive, PRIMITIVE_SHUFFLE))
        return !shapes_of(shapes, LLVMGetOperand(primitive, 1))->stride[AXIS_LANE];
    return ir_calls(primitive, PRIMITIVE_BALLOT) ||
           LLVMConstIntGetZExtValue(LLVMGetOperand(primitive, COMBINE_EXTENT)) == EXTENT_ALL;
}
