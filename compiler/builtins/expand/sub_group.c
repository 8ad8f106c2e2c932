// The sub-group functions that take any type, as calls to the primitives that move values between
// lanes. library/sub_group.cl has the others.
#include "compiler/builtins/expand/rules.h"
#include "compiler/builtins/primitives.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static LLVMTypeRef word_type(const struct site *site)
{
    return LLVMInt32TypeInContext(site->context);
}

static LLVMValueRef word(const struct site *site, int64_t value)
{
    return site_integer(word_type(site), value);
}

static LLVMValueRef binary(const struct site *site, LLVMOpcode opcode, LLVMValueRef left,
                           LLVMValueRef right)
{
    return LLVMBuildBinOp(site->builder, opcode, left, right, "");
}

static LLVMValueRef as_word(const struct site *site, LLVMValueRef value)
{
    return LLVMBuildIntCast2(site->builder, value, word_type(site), false, "");
}

static LLVMValueRef size_of(const struct site *site)
{
    return as_word(site, rules_query(site, ITEM_SUB_GROUP_SIZE));
}

static LLVMValueRef lane_of(const struct site *site)
{
    return binary(site, LLVMAnd, as_word(site, rules_query(site, ITEM_LOCAL_LINEAR_ID)),
                  binary(site, LLVMSub, size_of(site), word(site, 1)));
}

// The result has the type of the first argument.
static LLVMValueRef call_typed(const struct site *site, const char *primitive,
                               LLVMValueRef *arguments, unsigned count)
{
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    char name[SIGNATURE_MAX_NAME];
    (void)snprintf(name, sizeof name, "%s.%c%u", primitive, ir_is_integer(type) ? 'i' : 'f',
                   ir_element_bits(type));
    LLVMValueRef call = site_call_primitive(site, name, type, arguments, count);
    site_add_attribute(LLVMGetCalledValue(call), "convergent", 0);
    return call;
}

static LLVMValueRef ballot(const struct site *site, LLVMValueRef condition)
{
    condition = as_word(site, condition);
    LLVMValueRef call = site_call_primitive(site, PRIMITIVE_BALLOT,
                                            LLVMInt64TypeInContext(site->context), &condition, 1);
    site_add_attribute(LLVMGetCalledValue(call), "convergent", 0);
    return call;
}

static LLVMValueRef shuffle(const struct site *site, LLVMValueRef value, LLVMValueRef lane)
{
    unsigned width = ir_element_count(LLVMTypeOf(value));
    if (width == 1)
        return call_typed(site, PRIMITIVE_SHUFFLE, (LLVMValueRef[]){value, lane}, 2);
    LLVMValueRef result = value;
    for (unsigned i = 0; i < width; i++)
        result = LLVMBuildInsertElement(site->builder, result,
                                        shuffle(site, site_component(site, value, i), lane),
                                        word(site, i), "");
    return result;
}

// ---- Shuffles

static LLVMValueRef expand_shuffle(const struct site *site, const struct rule *rule)
{
    LLVMValueRef lane = as_word(site, site->arguments[1]);
    if (rule->detail)
        lane = binary(site, (LLVMOpcode)rule->detail, lane_of(site), lane);
    return shuffle(site, site->arguments[0], lane);
}

static LLVMValueRef expand_clustered_rotate(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef lane = lane_of(site);
    LLVMValueRef within = binary(site, LLVMSub, as_word(site, site->arguments[2]), word(site, 1));
    LLVMValueRef moved = binary(site, LLVMAdd, lane, as_word(site, site->arguments[1]));
    LLVMValueRef changed = binary(site, LLVMAnd, binary(site, LLVMXor, lane, moved), within);
    return shuffle(site, site->arguments[0], binary(site, LLVMXor, lane, changed));
}

// Intel's relative shuffles read from two sub-groups' worth of values, side by side.
static LLVMValueRef expand_double_shuffle(const struct site *site, const struct rule *rule)
{
    LLVMOpcode opcode = (LLVMOpcode)rule->detail;
    LLVMValueRef lane = binary(site, opcode, lane_of(site), as_word(site, site->arguments[2]));
    unsigned current = opcode == LLVMSub;
    LLVMValueRef is_current = LLVMBuildICmp(site->builder, LLVMIntULT, lane, size_of(site), "");
    LLVMValueRef near = shuffle(site, site->arguments[current], lane);
    return LLVMBuildSelect(site->builder, is_current, near,
                           shuffle(site, site->arguments[!current], lane), "");
}

static LLVMValueRef expand_first(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef arguments[] = {ballot(site, word(site, 1)),
                                LLVMConstNull(LLVMInt1TypeInContext(site->context))};
    return shuffle(site, site->arguments[0],
                   as_word(site, site_intrinsic(site, "llvm.cttz", arguments, 2)));
}

static LLVMValueRef expand_all_equal(const struct site *site, const struct rule *rule)
{
    LLVMValueRef own = site->arguments[0], first = expand_first(site, rule);
    if (ir_element_count(LLVMTypeOf(own)) > 1)
        return NULL;
    LLVMValueRef differs = signature_is_float(site->signature->parameters[0].element)
                               ? LLVMBuildFCmp(site->builder, LLVMRealUNE, own, first, "")
                               : LLVMBuildICmp(site->builder, LLVMIntNE, own, first, "");
    return as_word(site, LLVMBuildIsNull(site->builder, ballot(site, differs), ""));
}

// Lanes run in step, so this only has to keep LLVM from moving memory accesses or copying code.
static LLVMValueRef expand_barrier(const struct site *site, const struct rule *rule)
{
    (void)rule;
    if (site->arguments[1])
        rules_barrier_fence(site, site->arguments[0], site->arguments[1]);
    site_note_for_races(
        LLVMBuildFence(site->builder, LLVMAtomicOrderingSequentiallyConsistent, true, ""),
        NOTE_SUB_GROUP | rules_named_spaces(site->arguments[0]));
    ballot(site, word(site, 1));
    return NULL;
}

// ---- Reductions and scans

static enum primitive_operation operation_for(enum primitive_operation operation,
                                              enum signature_element element)
{
    if (!signature_is_integer(element) || signature_is_signed(element))
        return operation;
    return operation == OPERATION_MIN   ? OPERATION_UNSIGNED_MIN
           : operation == OPERATION_MAX ? OPERATION_UNSIGNED_MAX
                                        : operation;
}

static LLVMValueRef identity_of(enum primitive_operation operation, LLVMTypeRef type)
{
    if (!ir_is_integer(type))
        return site_real(type, operation == OPERATION_MIN   ? INFINITY
                               : operation == OPERATION_MAX ? -INFINITY
                                                            : (float)(operation == OPERATION_MUL));
    int64_t highest = (int64_t)(UINT64_MAX >> (65 - ir_element_bits(type)));
    switch (operation) {
    case OPERATION_AND:
    case OPERATION_UNSIGNED_MIN:
        return LLVMConstAllOnes(type);
    case OPERATION_MIN:
        return site_integer(type, highest);
    case OPERATION_MAX:
        return site_integer(type, -highest - 1);
    default:
        return site_integer(type, operation == OPERATION_MUL);
    }
}

static LLVMValueRef expand_combination(const struct site *site, const struct rule *rule)
{
    const char *name = site->signature->name;
    LLVMValueRef value = site->arguments[0];
    LLVMTypeRef type = LLVMTypeOf(value);
    if (ir_element_count(type) > 1)
        return NULL;
    enum primitive_operation operation = operation_for((enum primitive_operation)rule->detail,
                                                       site->signature->parameters[0].element);
    LLVMValueRef identity = identity_of(operation, type);
    if (strstr(name, "_logical_")) {
        value =
            LLVMBuildZExt(site->builder, LLVMBuildIsNotNull(site->builder, value, ""), type, "");
        identity = site_integer(type, operation == OPERATION_AND);
    }
    enum primitive_extent extent = strstr(name, "_inclusive_")   ? EXTENT_INCLUSIVE
                                   : strstr(name, "_exclusive_") ? EXTENT_EXCLUSIVE
                                   : site->arguments[1]          ? EXTENT_CLUSTER
                                                                 : EXTENT_ALL;
    LLVMValueRef arguments[] = {value, identity, word(site, operation), word(site, extent),
                                extent == EXTENT_CLUSTER ? as_word(site, site->arguments[1])
                                                         : word(site, 0)};
    return call_typed(site, PRIMITIVE_COMBINE, arguments, 5);
}

// clang-format off
#define SCANS(prefix, name, parameters, operation) \
    {prefix "reduce_" name, parameters, expand_combination, .detail = (operation)}, \
    {prefix "scan_inclusive_" name, parameters, expand_combination, .detail = (operation)}, \
    {prefix "scan_exclusive_" name, parameters, expand_combination, .detail = (operation)}
#define NON_UNIFORM(name, parameters, operation) \
    SCANS("sub_group_non_uniform_", name, parameters, operation), \
    {"sub_group_clustered_reduce_" name, parameters "i", expand_combination, .detail = (operation)}
// clang-format on

const struct rule rules_sub_group[] = {
    SCANS("sub_group_", "add", "n", OPERATION_ADD),
    SCANS("sub_group_", "min", "n", OPERATION_MIN),
    SCANS("sub_group_", "max", "n", OPERATION_MAX),
    NON_UNIFORM("add", "n", OPERATION_ADD),
    NON_UNIFORM("mul", "n", OPERATION_MUL),
    NON_UNIFORM("min", "n", OPERATION_MIN),
    NON_UNIFORM("max", "n", OPERATION_MAX),
    NON_UNIFORM("and", "i", OPERATION_AND),
    NON_UNIFORM("or", "i", OPERATION_OR),
    NON_UNIFORM("xor", "i", OPERATION_XOR),
    NON_UNIFORM("logical_and", "i", OPERATION_AND),
    NON_UNIFORM("logical_or", "i", OPERATION_OR),
    NON_UNIFORM("logical_xor", "i", OPERATION_XOR),
    {"sub_group_barrier", "i|.", .expand = expand_barrier},
    {"sub_group_broadcast", "ni", .expand = expand_shuffle},
    {"sub_group_non_uniform_broadcast", "ni", .expand = expand_shuffle},
    {"sub_group_broadcast_first", "n", .expand = expand_first},
    {"sub_group_non_uniform_all_equal", "n", .expand = expand_all_equal},
    {"sub_group_shuffle", "ni", .expand = expand_shuffle},
    {"sub_group_shuffle_xor", "ni", expand_shuffle, .detail = LLVMXor},
    {"sub_group_shuffle_up", "ni", expand_shuffle, .detail = LLVMSub},
    {"sub_group_shuffle_down", "ni", expand_shuffle, .detail = LLVMAdd},
    {"sub_group_rotate", "ni", expand_shuffle, .detail = LLVMAdd},
    {"sub_group_clustered_rotate", "nii", .expand = expand_clustered_rotate},
    SCANS("intel_sub_group_", "add", "i", OPERATION_ADD),
    SCANS("intel_sub_group_", "min", "i", OPERATION_MIN),
    SCANS("intel_sub_group_", "max", "i", OPERATION_MAX),
    {"intel_sub_group_broadcast", "ii", .expand = expand_shuffle},
    {"intel_sub_group_shuffle", "ni", .expand = expand_shuffle},
    {"intel_sub_group_shuffle_xor", "ni", expand_shuffle, .detail = LLVMXor},
    {"intel_sub_group_shuffle_up", "n=i", expand_double_shuffle, .detail = LLVMSub},
    {"intel_sub_group_shuffle_down", "n=i", expand_double_shuffle, .detail = LLVMAdd},
    {0},
};
