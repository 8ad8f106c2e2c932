// Comparisons, classification, selection and shuffles.
#include "compiler/builtins/expand/rules.h"

#include <math.h>

// True is 1 in a scalar and all ones in a vector.
static LLVMValueRef build_truth(const struct site *site, LLVMValueRef condition)
{
    return LLVMBuildIntCast2(site->builder, condition, site->result,
                             ir_element_count(site->result) > 1, "");
}

static LLVMValueRef build_sign_test(const struct site *site, LLVMValueRef value)
{
    LLVMValueRef bits = site_as_integer(site, value);
    return LLVMBuildICmp(site->builder, LLVMIntSLT, bits, LLVMConstNull(LLVMTypeOf(bits)), "");
}

static LLVMValueRef build_magnitude_test(const struct site *site, LLVMRealPredicate predicate,
                                         double limit)
{
    LLVMValueRef value = site->arguments[0];
    return LLVMBuildFCmp(site->builder, predicate, site_intrinsic(site, "llvm.fabs", &value, 1),
                         site_real(LLVMTypeOf(value), limit), "");
}

static LLVMValueRef expand_compare(const struct site *site, const struct rule *rule)
{
    LLVMValueRef last = site->arguments[site->signature->count - 1];
    return build_truth(site,
                       LLVMBuildFCmp(site->builder, rule->detail, site->arguments[0], last, ""));
}

static LLVMValueRef expand_infinity_test(const struct site *site, const struct rule *rule)
{
    return build_truth(site, build_magnitude_test(site, rule->detail, INFINITY));
}

static LLVMValueRef expand_isnormal(const struct site *site, const struct rule *rule)
{
    (void)rule;
    static const double least_normal[] = {
        [ELEMENT_HALF] = 0x1p-14, [ELEMENT_FLOAT] = 0x1p-126, [ELEMENT_DOUBLE] = 0x1p-1022};
    double least = least_normal[site->signature->parameters[0].element];
    LLVMValueRef is_large = build_magnitude_test(site, LLVMRealOGE, least);
    LLVMValueRef is_finite = build_magnitude_test(site, LLVMRealOLT, INFINITY);
    return build_truth(site, LLVMBuildAnd(site->builder, is_large, is_finite, ""));
}

static LLVMValueRef expand_signbit(const struct site *site, const struct rule *rule)
{
    (void)rule;
    return build_truth(site, build_sign_test(site, site->arguments[0]));
}

static LLVMValueRef expand_any_or_all(const struct site *site, const struct rule *rule)
{
    LLVMValueRef joined = site_component(site, site->arguments[0], 0);
    for (unsigned i = 1; i < signature_width(site->signature); i++) {
        joined = LLVMBuildBinOp(site->builder, rule->detail, joined,
                                site_component(site, site->arguments[0], i), "");
    }
    return build_truth(site, build_sign_test(site, joined));
}

static LLVMValueRef expand_select(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef choice = site->arguments[2];
    LLVMValueRef condition = ir_element_count(LLVMTypeOf(choice)) > 1
                                 ? build_sign_test(site, choice)
                                 : LLVMBuildIsNotNull(site->builder, choice, "");
    return LLVMBuildSelect(site->builder, condition, site->arguments[1], site->arguments[0], "");
}

static LLVMValueRef expand_bitselect(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMBuilderRef builder = site->builder;
    LLVMValueRef clear = site_as_integer(site, site->arguments[0]);
    LLVMValueRef set = site_as_integer(site, site->arguments[1]);
    LLVMValueRef mask = site_as_integer(site, site->arguments[2]);
    LLVMValueRef changes = LLVMBuildAnd(builder, LLVMBuildXor(builder, clear, set, ""), mask, "");
    return LLVMBuildBitCast(builder, LLVMBuildXor(builder, clear, changes, ""),
                            LLVMTypeOf(site->arguments[0]), "");
}

static LLVMValueRef build_pick(const struct site *site, LLVMValueRef choice)
{
    LLVMBuilderRef builder = site->builder;
    LLVMTypeRef type = LLVMTypeOf(choice);
    unsigned width = site->signature->parameters[0].width;
    LLVMValueRef index = LLVMBuildAnd(builder, choice, site_integer(type, width - 1), "");
    LLVMValueRef first = LLVMBuildExtractElement(builder, site->arguments[0], index, "");
    if (site->signature->count == 2)
        return first;
    LLVMValueRef second = LLVMBuildExtractElement(builder, site->arguments[1], index, "");
    LLVMValueRef side = LLVMBuildAnd(builder, choice, site_integer(type, width), "");
    return LLVMBuildSelect(builder, LLVMBuildIsNull(builder, side, ""), first, second, "");
}

static LLVMValueRef expand_shuffle(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef mask = site->arguments[site->signature->count - 1];
    LLVMTypeRef index_type = LLVMInt32TypeInContext(site->context);
    LLVMValueRef result = LLVMGetPoison(site->result);
    for (unsigned i = 0; i < ir_element_count(site->result); i++) {
        LLVMValueRef picked = build_pick(site, site_component(site, mask, i));
        result =
            LLVMBuildInsertElement(site->builder, result, picked, site_integer(index_type, i), "");
    }
    return result;
}

const struct rule rules_relational[] = {
    {"isequal", "f=", expand_compare, .detail = LLVMRealOEQ},
    {"isnotequal", "f=", expand_compare, .detail = LLVMRealUNE},
    {"isgreater", "f=", expand_compare, .detail = LLVMRealOGT},
    {"isgreaterequal", "f=", expand_compare, .detail = LLVMRealOGE},
    {"isless", "f=", expand_compare, .detail = LLVMRealOLT},
    {"islessequal", "f=", expand_compare, .detail = LLVMRealOLE},
    {"islessgreater", "f=", expand_compare, .detail = LLVMRealONE},
    {"isordered", "f=", expand_compare, .detail = LLVMRealORD},
    {"isunordered", "f=", expand_compare, .detail = LLVMRealUNO},
    {"isnan", "f", expand_compare, .detail = LLVMRealUNO},
    {"isinf", "f", expand_infinity_test, .detail = LLVMRealOEQ},
    {"isfinite", "f", expand_infinity_test, .detail = LLVMRealOLT},
    {"isnormal", "f", .expand = expand_isnormal},
    {"signbit", "f", .expand = expand_signbit},
    {"any", "i", expand_any_or_all, .detail = LLVMOr},
    {"all", "i", expand_any_or_all, .detail = LLVMAnd},
    {"select", "n=i", .expand = expand_select},
    {"bitselect", "n==", .expand = expand_bitselect},
    {"shuffle", "ni", .expand = expand_shuffle},
    {"shuffle2", "n=i", .expand = expand_shuffle},
    {0},
};
