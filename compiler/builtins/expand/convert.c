// convert_*. A directed rounding rounds to nearest, sees which way that went, and steps back.
#include "compiler/builtins/expand/rules.h"

#include <math.h>
#include <string.h>

enum rounding { ROUND_DEFAULT, ROUND_EVEN, ROUND_ZERO, ROUND_UP, ROUND_DOWN, ROUND_ODD };

// A result rounded to nearest, and how it compares with the exact value.
struct nearest {
    LLVMValueRef value;
    LLVMValueRef is_above;
    LLVMValueRef is_below;
};

static enum rounding named_rounding(const struct site *site)
{
    static const char letters[] = "ezpn";
    const char *suffix = strstr(site->signature->name, "_rt");
    return suffix ? ROUND_EVEN + (strchr(letters, suffix[3]) - letters) : ROUND_DEFAULT;
}

static unsigned precision(LLVMTypeRef type)
{
    unsigned bits = ir_element_bits(type);
    return bits == 16 ? 11 : bits == 32 ? 24 : 53;
}

static LLVMTypeRef float_type(const struct site *site, LLVMTypeRef shape)
{
    return ir_vector_type(LLVMFloatTypeInContext(site->context), ir_element_count(shape));
}

static LLVMValueRef build_directed(const struct site *site, const struct nearest *nearest,
                                   enum rounding rounding)
{
    LLVMBuilderRef builder = site->builder;
    LLVMValueRef bits = site_as_integer(site, nearest->value);
    LLVMTypeRef type = LLVMTypeOf(bits);
    LLVMValueRef is_negative = LLVMBuildICmp(builder, LLVMIntSLT, bits, LLVMConstNull(type), "");
    if (rounding == ROUND_UP || rounding == ROUND_DOWN) {
        int outwards = rounding == ROUND_UP ? 1 : -1;
        LLVMValueRef step = LLVMBuildSelect(builder, is_negative, site_integer(type, -outwards),
                                            site_integer(type, outwards), "");
        LLVMValueRef is_wrong = rounding == ROUND_UP ? nearest->is_below : nearest->is_above;
        bits = LLVMBuildSelect(builder, is_wrong, LLVMBuildAdd(builder, bits, step, ""), bits, "");
    } else {
        LLVMValueRef is_outside =
            LLVMBuildSelect(builder, is_negative, nearest->is_below, nearest->is_above, "");
        bits = LLVMBuildSub(builder, bits, LLVMBuildZExt(builder, is_outside, type, ""), "");
    }
    if (rounding == ROUND_ODD) {
        LLVMValueRef is_inexact = LLVMBuildOr(builder, nearest->is_above, nearest->is_below, "");
        bits = LLVMBuildOr(builder, bits, LLVMBuildZExt(builder, is_inexact, type, ""), "");
    }
    return LLVMBuildBitCast(builder, bits, LLVMTypeOf(nearest->value), "");
}

static LLVMValueRef narrow_once(const struct site *site, LLVMValueRef value, LLVMTypeRef type,
                                enum rounding rounding)
{
    struct nearest nearest = {.value = LLVMBuildFPTrunc(site->builder, value, type, "")};
    if (rounding <= ROUND_EVEN)
        return nearest.value;
    LLVMValueRef back = LLVMBuildFPExt(site->builder, nearest.value, LLVMTypeOf(value), "");
    nearest.is_above = LLVMBuildFCmp(site->builder, LLVMRealOGT, back, value, "");
    nearest.is_below = LLVMBuildFCmp(site->builder, LLVMRealOLT, back, value, "");
    return build_directed(site, &nearest, rounding);
}

LLVMValueRef rules_narrow_float(const struct site *site, LLVMValueRef value, LLVMTypeRef type)
{
    // Few CPUs narrow a double to a half. Rounding to odd on the way keeps two roundings exact.
    if (ir_element_bits(LLVMTypeOf(value)) == 64 && ir_element_bits(type) == 16)
        value = narrow_once(site, value, float_type(site, type), ROUND_ODD);
    return narrow_once(site, value, type, named_rounding(site));
}

// Saturates, and gives 0 for a NaN.
static LLVMValueRef build_truncation(const struct site *site, LLVMValueRef value, LLVMTypeRef type,
                                     bool is_signed)
{
    const char *name = is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat";
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetCalledValue(site->call));
    LLVMValueRef function =
        LLVMGetIntrinsicDeclaration(module, LLVMLookupIntrinsicID(name, strlen(name)),
                                    (LLVMTypeRef[]){type, LLVMTypeOf(value)}, 2);
    return LLVMBuildCall2(site->builder, LLVMGlobalGetValueType(function), function, &value, 1, "");
}

static LLVMValueRef build_choice(const struct site *site, LLVMRealPredicate predicate,
                                 LLVMValueRef value, double limit, LLVMValueRef if_true,
                                 LLVMValueRef if_false)
{
    LLVMValueRef holds =
        LLVMBuildFCmp(site->builder, predicate, value, site_real(LLVMTypeOf(value), limit), "");
    return LLVMBuildSelect(site->builder, holds, if_true, if_false, "");
}

static int64_t greatest_integer(unsigned value_bits)
{
    return (int64_t)(UINT64_MAX >> (64 - value_bits));
}

static bool saturates(const struct site *site)
{
    return strstr(site->signature->name, "_sat") != NULL;
}

static LLVMValueRef expand_float_to_integer(const struct site *site, const struct rule *rule)
{
    static const char *const intrinsics[ROUND_ODD] = {
        [ROUND_EVEN] = "llvm.rint", [ROUND_UP] = "llvm.ceil", [ROUND_DOWN] = "llvm.floor"};
    LLVMValueRef value = site->arguments[0];
    if (site->signature->parameters[0].element == ELEMENT_HALF)
        value = LLVMBuildFPExt(site->builder, value, float_type(site, site->result), "");
    const char *intrinsic = intrinsics[named_rounding(site)];
    if (intrinsic)
        value = site_intrinsic(site, intrinsic, &value, 1);
    return build_truncation(site, value, site->result, signature_is_signed(rule->detail));
}

static LLVMValueRef expand_integer_to_integer(const struct site *site, const struct rule *rule)
{
    LLVMValueRef value = site->arguments[0];
    LLVMTypeRef from = LLVMTypeOf(value);
    bool from_signed = signature_is_signed(site->signature->parameters[0].element);
    bool to_signed = signature_is_signed(rule->detail);
    unsigned to_bits = ir_element_bits(site->result) - to_signed;
    bool narrows = to_bits < ir_element_bits(from) - from_signed;
    if (saturates(site) && from_signed && (narrows || !to_signed)) {
        LLVMValueRef least = site_integer(from, to_signed ? ~greatest_integer(to_bits) : 0);
        value = site_intrinsic(site, "llvm.smax", (LLVMValueRef[]){value, least}, 2);
    }
    if (saturates(site) && narrows) {
        LLVMValueRef operands[] = {value, site_integer(from, greatest_integer(to_bits))};
        value = site_intrinsic(site, from_signed ? "llvm.smin" : "llvm.umin", operands, 2);
    }
    return LLVMBuildIntCast2(site->builder, value, site->result, from_signed, "");
}

static LLVMValueRef expand_integer_to_float(const struct site *site, const struct rule *rule)
{
    LLVMBuilderRef builder = site->builder;
    LLVMValueRef value = site->arguments[0];
    bool is_signed = signature_is_signed(site->signature->parameters[0].element);
    LLVMOpcode opcode = is_signed ? LLVMSIToFP : LLVMUIToFP;
    if (rule->detail == ELEMENT_HALF) {
        // What a float cannot hold exactly is far outside a half's range.
        value = LLVMBuildCast(builder, opcode, value, float_type(site, site->result), "");
        return rules_narrow_float(site, value, site->result);
    }
    struct nearest nearest = {.value = LLVMBuildCast(builder, opcode, value, site->result, "")};
    unsigned value_bits = ir_element_bits(LLVMTypeOf(value)) - is_signed;
    if (named_rounding(site) <= ROUND_EVEN || value_bits <= precision(site->result))
        return nearest.value;
    LLVMValueRef back = build_truncation(site, nearest.value, LLVMTypeOf(value), is_signed);
    LLVMValueRef above =
        LLVMBuildICmp(builder, is_signed ? LLVMIntSGT : LLVMIntUGT, back, value, "");
    LLVMValueRef below =
        LLVMBuildICmp(builder, is_signed ? LLVMIntSLT : LLVMIntULT, back, value, "");
    // The greatest integers round to a power of two that does not convert back.
    double end = ldexp(1, (int)value_bits);
    LLVMTypeRef truth = LLVMTypeOf(above);
    nearest.is_above =
        build_choice(site, LLVMRealOGE, nearest.value, end, LLVMConstAllOnes(truth), above);
    nearest.is_below =
        build_choice(site, LLVMRealOGE, nearest.value, end, LLVMConstNull(truth), below);
    return build_directed(site, &nearest, named_rounding(site));
}

static LLVMValueRef expand_float_to_float(const struct site *site)
{
    LLVMValueRef value = site->arguments[0];
    if (ir_element_bits(site->result) < ir_element_bits(LLVMTypeOf(value)))
        return rules_narrow_float(site, value, site->result);
    return LLVMBuildFPCast(site->builder, value, site->result, "");
}

static LLVMValueRef expand_convert(const struct site *site, const struct rule *rule)
{
    const struct signature_type *from = &site->signature->parameters[0];
    if (site->result != ir_vector_type(site_number_type(site, rule->detail), from->width))
        return NULL;
    if (signature_is_float(from->element))
        return signature_is_float(rule->detail) ? expand_float_to_float(site)
                                                : expand_float_to_integer(site, rule);
    return signature_is_float(rule->detail) ? expand_integer_to_float(site, rule)
                                            : expand_integer_to_integer(site, rule);
}

const struct rule rules_convert[] = {
    {"convert_char*", "n", expand_convert, .detail = ELEMENT_CHAR},
    {"convert_uchar*", "n", expand_convert, .detail = ELEMENT_UCHAR},
    {"convert_short*", "n", expand_convert, .detail = ELEMENT_SHORT},
    {"convert_ushort*", "n", expand_convert, .detail = ELEMENT_USHORT},
    {"convert_int*", "n", expand_convert, .detail = ELEMENT_INT},
    {"convert_uint*", "n", expand_convert, .detail = ELEMENT_UINT},
    {"convert_long*", "n", expand_convert, .detail = ELEMENT_LONG},
    {"convert_ulong*", "n", expand_convert, .detail = ELEMENT_ULONG},
    {"convert_half*", "n", expand_convert, .detail = ELEMENT_HALF},
    {"convert_float*", "n", expand_convert, .detail = ELEMENT_FLOAT},
    {"convert_double*", "n", expand_convert, .detail = ELEMENT_DOUBLE},
    {0},
};
