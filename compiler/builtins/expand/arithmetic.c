// Maths, common and integer functions that are one or two instructions.
#include "compiler/builtins/expand/rules.h"

#include <stdio.h>

enum direction { LESSER, GREATER };

static bool is_signed(const struct site *site)
{
    return signature_is_signed(site->signature->parameters[0].element);
}

static LLVMValueRef operand(const struct site *site, unsigned index)
{
    return site_splat(site, site->arguments[index], LLVMTypeOf(site->arguments[0]));
}

static LLVMValueRef expand_intrinsic(const struct site *site, const struct rule *rule)
{
    LLVMValueRef operands[SIGNATURE_MAX_PARAMETERS] = {0};
    for (unsigned i = 0; i < site->signature->count; i++)
        operands[i] = operand(site, i);
    return site_intrinsic(site, rule->intrinsic, operands, site->signature->count);
}

// Calls llvm.sOPERATION or llvm.uOPERATION.
static LLVMValueRef build_by_sign(const struct site *site, const char *operation, LLVMValueRef left,
                                  LLVMValueRef right)
{
    char name[32];
    (void)snprintf(name, sizeof name, "llvm.%c%s", is_signed(site) ? 's' : 'u', operation);
    return site_intrinsic(site, name, (LLVMValueRef[]){left, right}, 2);
}

static LLVMValueRef expand_by_sign(const struct site *site, const struct rule *rule)
{
    return build_by_sign(site, rule->intrinsic, operand(site, 0), operand(site, 1));
}

// For intrinsics with a flag that makes one input undefined.
static LLVMValueRef expand_total(const struct site *site, const struct rule *rule)
{
    LLVMValueRef is_partial = LLVMConstNull(LLVMInt1TypeInContext(site->context));
    return site_intrinsic(site, rule->intrinsic, (LLVMValueRef[]){operand(site, 0), is_partial}, 2);
}

static LLVMValueRef expand_abs(const struct site *site, const struct rule *rule)
{
    return is_signed(site) ? expand_total(site, rule) : operand(site, 0);
}

static LLVMValueRef expand_abs_diff(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef greater = build_by_sign(site, "max", operand(site, 0), operand(site, 1));
    LLVMValueRef lesser = build_by_sign(site, "min", operand(site, 0), operand(site, 1));
    return LLVMBuildSub(site->builder, greater, lesser, "");
}

static LLVMValueRef expand_rotate(const struct site *site, const struct rule *rule)
{
    LLVMValueRef operands[] = {operand(site, 0), operand(site, 0), operand(site, 1)};
    return site_intrinsic(site, rule->intrinsic, operands, 3);
}

// Results are implementation-defined past 24 bits, so the full product serves.
static LLVMValueRef expand_mul24(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef product = LLVMBuildMul(site->builder, operand(site, 0), operand(site, 1), "");
    if (site->signature->count == 2)
        return product;
    return LLVMBuildAdd(site->builder, product, operand(site, 2), "");
}

// One x86 instruction. Gives `fallback` when either is a NaN.
static LLVMValueRef build_extreme(const struct site *site, enum direction direction,
                                  LLVMValueRef value, LLVMValueRef fallback)
{
    if (signature_is_integer(site->signature->parameters[0].element))
        return build_by_sign(site, direction == LESSER ? "min" : "max", value, fallback);
    LLVMValueRef wins = LLVMBuildFCmp(
        site->builder, direction == LESSER ? LLVMRealOLT : LLVMRealOGT, value, fallback, "");
    return LLVMBuildSelect(site->builder, wins, value, fallback, "");
}

static LLVMValueRef expand_extreme(const struct site *site, const struct rule *rule)
{
    return build_extreme(site, rule->detail, operand(site, 1), operand(site, 0));
}

// Not llvm.minnum, which may order zeros one way when folded and another when run. The test for a
// NaN goes when the second operand is a constant.
static LLVMValueRef expand_extreme_number(const struct site *site, const struct rule *rule)
{
    bool swaps = LLVMIsConstant(site->arguments[0]);
    LLVMValueRef first = operand(site, swaps);
    LLVMValueRef second = operand(site, !swaps);
    LLVMValueRef extreme = build_extreme(site, rule->detail, first, second);
    if (site_allows(site, LLVMFastMathNoNaNs))
        return extreme;
    LLVMValueRef is_nan = LLVMBuildFCmp(site->builder, LLVMRealUNO, second, second, "");
    return LLVMBuildSelect(site->builder, is_nan, first, extreme, "");
}

static LLVMValueRef expand_clamp(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef raised = build_extreme(site, GREATER, operand(site, 0), operand(site, 1));
    return build_extreme(site, LESSER, raised, operand(site, 2));
}

const struct rule rules_arithmetic[] = {
    {"mad", "f==", expand_intrinsic, .intrinsic = "llvm.fmuladd"},
    {"fma", "f==", expand_intrinsic, .intrinsic = "llvm.fma"},
    {"sqrt", "f", expand_intrinsic, .intrinsic = "llvm.sqrt"},
    {"native_sqrt", "f", expand_intrinsic, .intrinsic = "llvm.sqrt"},
    {"half_sqrt", "f", expand_intrinsic, .intrinsic = "llvm.sqrt"},
    {"fabs", "f", expand_intrinsic, .intrinsic = "llvm.fabs"},
    {"floor", "f", expand_intrinsic, .intrinsic = "llvm.floor"},
    {"ceil", "f", expand_intrinsic, .intrinsic = "llvm.ceil"},
    {"trunc", "f", expand_intrinsic, .intrinsic = "llvm.trunc"},
    {"rint", "f", expand_intrinsic, .intrinsic = "llvm.rint"},
    {"copysign", "f=", expand_intrinsic, .intrinsic = "llvm.copysign"},
    {"fmin", "f=", expand_extreme_number, .detail = LESSER},
    {"fmax", "f=", expand_extreme_number, .detail = GREATER},
    {"min", "n=", expand_extreme, .detail = LESSER},
    {"max", "n=", expand_extreme, .detail = GREATER},
    {"clamp", "n==", .expand = expand_clamp},
    {"abs", "i", expand_abs, .intrinsic = "llvm.abs"},
    {"abs_diff", "i=", .expand = expand_abs_diff},
    {"add_sat", "i=", expand_by_sign, .intrinsic = "add.sat"},
    {"sub_sat", "i=", expand_by_sign, .intrinsic = "sub.sat"},
    {"clz", "i", expand_total, .intrinsic = "llvm.ctlz"},
    {"ctz", "i", expand_total, .intrinsic = "llvm.cttz"},
    {"popcount", "i", expand_intrinsic, .intrinsic = "llvm.ctpop"},
    {"bit_reverse", "i", expand_intrinsic, .intrinsic = "llvm.bitreverse"},
    {"rotate", "i=", expand_rotate, .intrinsic = "llvm.fshl"},
    {"mul24", "i=", .expand = expand_mul24},
    {"mad24", "i==", .expand = expand_mul24},
    {0},
};
