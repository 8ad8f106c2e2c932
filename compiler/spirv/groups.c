// What the work-items of a group or a sub-group do together.
#include "compiler/spirv/reader.h"

#include <string.h>

const char *spirv_group_prefix(const struct spirv_step *step)
{
    uint64_t scope = spirv_number(step->reader, spirv_word(step, 0));
    if (scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup)
        spirv_fail(step->reader, "the execution scope must be Workgroup or Subgroup");
    return scope == SpvScopeWorkgroup ? "work_group" : "sub_group";
}

static LLVMTypeRef without_booleans(LLVMTypeRef type)
{
    return type && ir_element_bits(type) == 1 ? ir_integers_like(type, 32) : type;
}

// OpenCL C has an int where SPIR-V has a Boolean.
static LLVMValueRef call_with_ints(const struct spirv_step *step, struct spirv_call call)
{
    for (unsigned i = 0; call.kinds[i]; i++) {
        LLVMTypeRef type = LLVMTypeOf(call.arguments[i]);
        if (ir_element_bits(type) == 1)
            call.arguments[i] =
                LLVMBuildZExt(step->builder, call.arguments[i], without_booleans(type), "");
    }
    call.result = without_booleans(step->type);
    LLVMValueRef value = spirv_call(step, call);
    return call.result == step->type ? value : LLVMBuildIsNotNull(step->builder, value, "");
}

// A work-group's functions take no integer of under 32 bits.
static LLVMValueRef call_widened(const struct spirv_step *step, struct spirv_call call)
{
    unsigned bits = ir_element_bits(step->type);
    if (!ir_is_integer(step->type) || bits == 1 || bits >= 32 ||
        strncmp(call.name, "work_", strlen("work_")) != 0)
        return call_with_ints(step, call);
    bool is_signed = call.kinds[0] == 's';
    call.result = ir_integers_like(step->type, 32);
    spirv_require(step, LLVMTypeOf(call.arguments[0]) == step->type);
    call.arguments[0] =
        LLVMBuildIntCast2(step->builder, call.arguments[0], call.result, is_signed, "");
    LLVMValueRef wide = spirv_call(step, call);
    if (!is_signed)
        return LLVMBuildTrunc(step->builder, wide, step->type, "");
    // The first result of an exclusive minimum or maximum is the end of the wider range.
    const char *name = scratch_format("convert_%s_sat", spirv_type_name(step->type, true));
    return spirv_call(step, (struct spirv_call){name, "s", {wide}, .result = step->type});
}

// For a built-in that takes and gives scalars alone.
static LLVMValueRef call_for_each(const struct spirv_step *step, struct spirv_call call)
{
    LLVMValueRef whole = call.arguments[0];
    struct spirv_step scalar = *step;
    scalar.type = ir_element_type(step->type);
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    for (unsigned i = 0; i < ir_element_count(step->type); i++) {
        call.arguments[0] = spirv_component(step, whole, i);
        components[i] = call_widened(&scalar, call);
    }
    return spirv_join(step, components, ir_element_count(step->type));
}

static const char *prefixed(const struct spirv_step *step, const char *name)
{
    return scratch_format("%s_%s", spirv_group_prefix(step), name);
}

// The operands after the scope are the arguments. All but the first are 32-bit integers.
static struct spirv_call plain_call(const struct spirv_step *step, const char *name,
                                    const char *kinds)
{
    struct spirv_call call = {.name = prefixed(step, name), .kinds = kinds};
    for (unsigned i = 0; kinds[i]; i++)
        call.arguments[i] = i ? spirv_resized_operand(step, 1 + i, 32) : spirv_operand(step, 1);
    return call;
}

static LLVMValueRef query(const struct spirv_step *step)
{
    return call_with_ints(step, plain_call(step, step->rule->name, step->rule->kinds));
}

static LLVMValueRef exchange(const struct spirv_step *step)
{
    return call_for_each(step, plain_call(step, step->rule->name, step->rule->kinds));
}

static LLVMValueRef all_equal(const struct spirv_step *step)
{
    struct spirv_call call = plain_call(step, "non_uniform_all_equal", "s");
    LLVMValueRef whole = call.arguments[0];
    LLVMValueRef all = NULL;
    spirv_require(step, ir_element_bits(step->type) == 1);
    for (unsigned i = 0; i < ir_element_count(LLVMTypeOf(whole)); i++) {
        call.arguments[0] = spirv_component(step, whole, i);
        LLVMValueRef is_equal = call_with_ints(step, call);
        all = all ? LLVMBuildAnd(step->builder, all, is_equal, "") : is_equal;
    }
    return all;
}

static LLVMValueRef rotate(const struct spirv_step *step)
{
    bool is_clustered = step->instruction->count > 3;
    return call_for_each(step, plain_call(step, is_clustered ? "clustered_rotate" : "rotate",
                                          is_clustered ? "ssu" : "ss"));
}

static LLVMValueRef broadcast(const struct spirv_step *step)
{
    if (spirv_number(step->reader, spirv_word(step, 0)) != SpvScopeWorkgroup)
        return exchange(step);
    LLVMValueRef id = spirv_resized_operand(step, 2, 64);
    unsigned dimensions = ir_element_count(LLVMTypeOf(id));
    spirv_require(step, dimensions <= 3);
    struct spirv_call call = {"work_group_broadcast", scratch_format("s%.*s", dimensions, "uuu"),
                              .arguments = {spirv_operand(step, 1)}};
    for (unsigned i = 0; i < dimensions; i++)
        call.arguments[1 + i] = spirv_component(step, id, i);
    return call_for_each(step, call);
}

static uint32_t operation(const struct spirv_step *step, SpvGroupOperation last)
{
    if (spirv_word(step, 1) > last)
        spirv_fail(step->reader, "OpenCL has no such group operation");
    return spirv_word(step, 1);
}

// Only sub-groups have forms for when some work-items are absent, and only those have all
// operations.
enum presence { ALL_PRESENT, SOME_PRESENT, ANY_FORM };

// The rule's detail is an enum presence.
static LLVMValueRef combine(const struct spirv_step *step)
{
    static const char *const names[] = {"reduce", "scan_inclusive", "scan_exclusive", "reduce"};
    bool is_partial = step->rule->detail == SOME_PRESENT ||
                      (step->rule->detail == ANY_FORM &&
                       spirv_number(step->reader, spirv_word(step, 0)) == SpvScopeSubgroup);
    uint32_t which = operation(step, is_partial ? SpvGroupOperationClusteredReduce
                                                : SpvGroupOperationExclusiveScan);
    bool is_clustered = which == SpvGroupOperationClusteredReduce;
    const char *family = is_clustered ? "clustered_" : is_partial ? "non_uniform_" : "";
    struct spirv_call call = {
        prefixed(step, scratch_format("%s%s_%s", family, names[which], step->rule->name)),
        scratch_format("%s%s", step->rule->kinds, is_clustered ? "u" : ""),
        .arguments = {spirv_operand(step, 2),
                      is_clustered ? spirv_resized_operand(step, 3, 32) : NULL}};
    return call_for_each(step, call);
}

static LLVMValueRef count_votes(const struct spirv_step *step)
{
    static const char *const names[] = {"ballot_bit_count", "ballot_inclusive_scan",
                                        "ballot_exclusive_scan"};
    const char *name = prefixed(step, names[operation(step, SpvGroupOperationExclusiveScan)]);
    return call_with_ints(step,
                          (struct spirv_call){name, "u", .arguments = {spirv_operand(step, 2)}});
}

// Intel's instructions have no scope, and the same operands as their built-ins.
static LLVMValueRef intel(const struct spirv_step *step)
{
    struct spirv_call call = {step->rule->name, step->rule->kinds, .result = step->type};
    for (unsigned i = 0; call.kinds[i]; i++)
        call.arguments[i] = spirv_operand(step, i);
    return spirv_call(step, call);
}

static LLVMValueRef sub_group_number(const struct spirv_step *step, const char *name)
{
    LLVMContextRef context = step->reader->context;
    LLVMValueRef number =
        spirv_call(step, (struct spirv_call){name, "", .result = LLVMInt32TypeInContext(context)});
    return LLVMBuildZExt(step->builder, number, LLVMInt64TypeInContext(context), "");
}

// A work-item's components lie a sub-group apart. They may be of any size, and in any memory.
static LLVMValueRef intel_block(const struct spirv_step *step)
{
    LLVMValueRef data = step->type ? NULL : spirv_operand(step, 1);
    LLVMTypeRef type = data ? LLVMTypeOf(data) : step->type, element = ir_element_type(type);
    spirv_require(step, ir_element_bits(type) >= 8);
    LLVMValueRef address = spirv_operand_of(step, 0, LLVMPointerTypeKind);
    LLVMValueRef distance = sub_group_number(step, "get_sub_group_local_id");
    LLVMValueRef size = sub_group_number(step, "get_max_sub_group_size");
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    for (unsigned i = 0; i < ir_element_count(type); i++, distance = size) {
        address = LLVMBuildGEP2(step->builder, element, address, &distance, 1, "");
        components[i] = data
                            ? LLVMBuildStore(step->builder, spirv_component(step, data, i), address)
                            : LLVMBuildLoad2(step->builder, element, address, "");
    }
    return data ? NULL : spirv_join(step, components, ir_element_count(type));
}

static LLVMValueRef copy_async(const struct spirv_step *step)
{
    return spirv_call(
        step, (struct spirv_call){"async_work_group_strided_copy",
                                  "ucuuu",
                                  {spirv_operand(step, 1), spirv_operand(step, 2),
                                   spirv_resized_operand(step, 3, 64),
                                   spirv_resized_operand(step, 4, 64), spirv_operand(step, 5)},
                                  spirv_pointee(step->reader, spirv_word(step, 1)),
                                  step->type});
}

static LLVMValueRef wait_for_copies(const struct spirv_step *step)
{
    return spirv_call(
        step, (struct spirv_call){"wait_group_events",
                                  "su",
                                  {spirv_resized_operand(step, 1, 32), spirv_operand(step, 2)},
                                  .pointee = spirv_pointee(step->reader, spirv_word(step, 2))});
}

const struct spirv_rule spirv_group_rules[] = {
    {SpvOpGroupAsyncCopy, .translate = copy_async},
    {SpvOpGroupWaitEvents, .translate = wait_for_copies},
    {SpvOpGroupAll, query, .name = "all", "s"},
    {SpvOpGroupAny, query, .name = "any", "s"},
    {SpvOpGroupBroadcast, broadcast, .name = "broadcast", "su"},
    {SpvOpGroupIAdd, combine, ALL_PRESENT, "add", "u"},
    {SpvOpGroupFAdd, combine, ALL_PRESENT, "add", "s"},
    {SpvOpGroupFMin, combine, ALL_PRESENT, "min", "s"},
    {SpvOpGroupUMin, combine, ALL_PRESENT, "min", "u"},
    {SpvOpGroupSMin, combine, ALL_PRESENT, "min", "s"},
    {SpvOpGroupFMax, combine, ALL_PRESENT, "max", "s"},
    {SpvOpGroupUMax, combine, ALL_PRESENT, "max", "u"},
    {SpvOpGroupSMax, combine, ALL_PRESENT, "max", "s"},
    {SpvOpGroupIMulKHR, combine, ANY_FORM, "mul", "u"},
    {SpvOpGroupFMulKHR, combine, ANY_FORM, "mul", "s"},
    {SpvOpGroupBitwiseAndKHR, combine, ANY_FORM, "and", "u"},
    {SpvOpGroupBitwiseOrKHR, combine, ANY_FORM, "or", "u"},
    {SpvOpGroupBitwiseXorKHR, combine, ANY_FORM, "xor", "u"},
    {SpvOpGroupLogicalAndKHR, combine, ANY_FORM, "logical_and", "s"},
    {SpvOpGroupLogicalOrKHR, combine, ANY_FORM, "logical_or", "s"},
    {SpvOpGroupLogicalXorKHR, combine, ANY_FORM, "logical_xor", "s"},
    {SpvOpGroupNonUniformIAdd, combine, SOME_PRESENT, "add", "u"},
    {SpvOpGroupNonUniformFAdd, combine, SOME_PRESENT, "add", "s"},
    {SpvOpGroupNonUniformFMin, combine, SOME_PRESENT, "min", "s"},
    {SpvOpGroupNonUniformUMin, combine, SOME_PRESENT, "min", "u"},
    {SpvOpGroupNonUniformSMin, combine, SOME_PRESENT, "min", "s"},
    {SpvOpGroupNonUniformFMax, combine, SOME_PRESENT, "max", "s"},
    {SpvOpGroupNonUniformUMax, combine, SOME_PRESENT, "max", "u"},
    {SpvOpGroupNonUniformSMax, combine, SOME_PRESENT, "max", "s"},
    {SpvOpGroupNonUniformIMul, combine, SOME_PRESENT, "mul", "u"},
    {SpvOpGroupNonUniformFMul, combine, SOME_PRESENT, "mul", "s"},
    {SpvOpGroupNonUniformBitwiseAnd, combine, SOME_PRESENT, "and", "u"},
    {SpvOpGroupNonUniformBitwiseOr, combine, SOME_PRESENT, "or", "u"},
    {SpvOpGroupNonUniformBitwiseXor, combine, SOME_PRESENT, "xor", "u"},
    {SpvOpGroupNonUniformLogicalAnd, combine, SOME_PRESENT, "logical_and", "s"},
    {SpvOpGroupNonUniformLogicalOr, combine, SOME_PRESENT, "logical_or", "s"},
    {SpvOpGroupNonUniformLogicalXor, combine, SOME_PRESENT, "logical_xor", "s"},
    {SpvOpGroupNonUniformElect, query, .name = "elect", ""},
    {SpvOpGroupNonUniformAll, query, .name = "non_uniform_all", "s"},
    {SpvOpGroupNonUniformAny, query, .name = "non_uniform_any", "s"},
    {SpvOpGroupNonUniformBallot, query, .name = "ballot", "s"},
    {SpvOpGroupNonUniformInverseBallot, query, .name = "inverse_ballot", "u"},
    {SpvOpGroupNonUniformBallotBitExtract, query, .name = "ballot_bit_extract", "uu"},
    {SpvOpGroupNonUniformBallotFindLSB, query, .name = "ballot_find_lsb", "u"},
    {SpvOpGroupNonUniformBallotFindMSB, query, .name = "ballot_find_msb", "u"},
    {SpvOpGroupNonUniformBroadcast, exchange, .name = "non_uniform_broadcast", "su"},
    {SpvOpGroupNonUniformBroadcastFirst, exchange, .name = "broadcast_first", "s"},
    {SpvOpGroupNonUniformShuffle, exchange, .name = "shuffle", "su"},
    {SpvOpGroupNonUniformShuffleXor, exchange, .name = "shuffle_xor", "su"},
    {SpvOpGroupNonUniformShuffleUp, exchange, .name = "shuffle_up", "su"},
    {SpvOpGroupNonUniformShuffleDown, exchange, .name = "shuffle_down", "su"},
    {SpvOpGroupNonUniformAllEqual, .translate = all_equal},
    {SpvOpGroupNonUniformBallotBitCount, .translate = count_votes},
    {SpvOpGroupNonUniformRotateKHR, .translate = rotate},
    {SpvOpSubgroupShuffleINTEL, intel, .name = "intel_sub_group_shuffle", "uu"},
    {SpvOpSubgroupShuffleDownINTEL, intel, .name = "intel_sub_group_shuffle_down", "uuu"},
    {SpvOpSubgroupShuffleUpINTEL, intel, .name = "intel_sub_group_shuffle_up", "uuu"},
    {SpvOpSubgroupShuffleXorINTEL, intel, .name = "intel_sub_group_shuffle_xor", "uu"},
    {SpvOpSubgroupBlockReadINTEL, .translate = intel_block},
    {SpvOpSubgroupBlockWriteINTEL, .translate = intel_block},
    {0},
};
