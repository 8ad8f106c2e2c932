// What the work-items of a group or a sub-group do together.
#include "compiler/spirv/reader.h"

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

// For a built-in that takes and gives scalars alone.
static LLVMValueRef call_for_each(const struct spirv_step *step, struct spirv_call call)
{
    LLVMValueRef whole = call.arguments[0];
    struct spirv_step scalar = *step;
    scalar.type = ir_element_type(step->type);
    LLVMValueRef components[SPIRV_MAX_COMPONENTS];
    for (unsigned i = 0; i < ir_element_count(step->type); i++) {
        call.arguments[0] = spirv_component(step, whole, i);
        components[i] = call_with_ints(&scalar, call);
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

// The rule's detail says whether some of the work-items may be absent.
static LLVMValueRef combine(const struct spirv_step *step)
{
    static const char *const names[] = {"reduce", "scan_inclusive", "scan_exclusive", "reduce"};
    bool is_partial = step->rule->detail;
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

static LLVMValueRef intel_block(const struct spirv_step *step)
{
    LLVMValueRef data = step->type ? NULL : spirv_operand(step, 1);
    unsigned width = ir_element_count(data ? LLVMTypeOf(data) : step->type);
    const char *name = scratch_format("%s%.0u", step->rule->name, width > 1 ? width : 0);
    return spirv_call(step, (struct spirv_call){name,
                                                step->rule->kinds,
                                                {spirv_operand(step, 0), data},
                                                spirv_pointee(step->reader, spirv_word(step, 0)),
                                                step->type});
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
    {SpvOpGroupIAdd, combine, false, "add", "u"},
    {SpvOpGroupFAdd, combine, false, "add", "s"},
    {SpvOpGroupFMin, combine, false, "min", "s"},
    {SpvOpGroupUMin, combine, false, "min", "u"},
    {SpvOpGroupSMin, combine, false, "min", "s"},
    {SpvOpGroupFMax, combine, false, "max", "s"},
    {SpvOpGroupUMax, combine, false, "max", "u"},
    {SpvOpGroupSMax, combine, false, "max", "s"},
    {SpvOpGroupNonUniformIAdd, combine, true, "add", "u"},
    {SpvOpGroupNonUniformFAdd, combine, true, "add", "s"},
    {SpvOpGroupNonUniformFMin, combine, true, "min", "s"},
    {SpvOpGroupNonUniformUMin, combine, true, "min", "u"},
    {SpvOpGroupNonUniformSMin, combine, true, "min", "s"},
    {SpvOpGroupNonUniformFMax, combine, true, "max", "s"},
    {SpvOpGroupNonUniformUMax, combine, true, "max", "u"},
    {SpvOpGroupNonUniformSMax, combine, true, "max", "s"},
    {SpvOpGroupNonUniformIMul, combine, true, "mul", "u"},
    {SpvOpGroupNonUniformFMul, combine, true, "mul", "s"},
    {SpvOpGroupNonUniformBitwiseAnd, combine, true, "and", "u"},
    {SpvOpGroupNonUniformBitwiseOr, combine, true, "or", "u"},
    {SpvOpGroupNonUniformBitwiseXor, combine, true, "xor", "u"},
    {SpvOpGroupNonUniformLogicalAnd, combine, true, "logical_and", "s"},
    {SpvOpGroupNonUniformLogicalOr, combine, true, "logical_or", "s"},
    {SpvOpGroupNonUniformLogicalXor, combine, true, "logical_xor", "s"},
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
    {SpvOpSubgroupBlockReadINTEL, intel_block, .name = "intel_sub_group_block_read", "c"},
    {SpvOpSubgroupBlockWriteINTEL, intel_block, .name = "intel_sub_group_block_write", "uu"},
    {0},
};
