// Built-in variables become calls of work-item functions. A kernel asks only for the components
// that it uses, since the driver judges its dimensions by those calls.
#include "compiler/spirv/reader.h"

struct query {
    const char *name;
    SpvBuiltIn variable;
    unsigned bits;  // of each component of what the function returns
    unsigned width; // 3 for a function that takes a dimension
};

static const struct query queries[] = {
    {"get_global_id", SpvBuiltInGlobalInvocationId, 64, 3},
    {"get_local_id", SpvBuiltInLocalInvocationId, 64, 3},
    {"get_group_id", SpvBuiltInWorkgroupId, 64, 3},
    {"get_global_size", SpvBuiltInGlobalSize, 64, 3},
    {"get_local_size", SpvBuiltInWorkgroupSize, 64, 3},
    {"get_enqueued_local_size", SpvBuiltInEnqueuedWorkgroupSize, 64, 3},
    {"get_num_groups", SpvBuiltInNumWorkgroups, 64, 3},
    {"get_global_offset", SpvBuiltInGlobalOffset, 64, 3},
    {"get_global_linear_id", SpvBuiltInGlobalLinearId, 64, 1},
    {"get_local_linear_id", SpvBuiltInLocalInvocationIndex, 64, 1},
    {"get_work_dim", SpvBuiltInWorkDim, 32, 1},
    {"get_sub_group_size", SpvBuiltInSubgroupSize, 32, 1},
    {"get_max_sub_group_size", SpvBuiltInSubgroupMaxSize, 32, 1},
    {"get_num_sub_groups", SpvBuiltInNumSubgroups, 32, 1},
    {"get_enqueued_num_sub_groups", SpvBuiltInNumEnqueuedSubgroups, 32, 1},
    {"get_sub_group_id", SpvBuiltInSubgroupId, 32, 1},
    {"get_sub_group_local_id", SpvBuiltInSubgroupLocalInvocationId, 32, 1},
    {"get_sub_group_eq_mask", SpvBuiltInSubgroupEqMask, 32, 4},
    {"get_sub_group_ge_mask", SpvBuiltInSubgroupGeMask, 32, 4},
    {"get_sub_group_gt_mask", SpvBuiltInSubgroupGtMask, 32, 4},
    {"get_sub_group_le_mask", SpvBuiltInSubgroupLeMask, 32, 4},
    {"get_sub_group_lt_mask", SpvBuiltInSubgroupLtMask, 32, 4},
};

static uint32_t variable_of(const struct spirv_instruction *instruction)
{
    return instruction->opcode == SpvOpLoad ? instruction->words[0] : instruction->result;
}

bool spirv_is_item_query(struct spirv_reader *reader, const struct spirv_instruction *instruction)
{
    return (instruction->opcode == SpvOpLoad || instruction->opcode == SpvOpVariable) &&
           spirv_decoration(&reader->source, variable_of(instruction), SpvDecorationBuiltIn);
}

static const struct query *find_query(struct spirv_reader *reader, uint32_t variable)
{
    uint32_t which = *spirv_decoration(&reader->source, variable, SpvDecorationBuiltIn);
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        if (queries[i].variable == which)
            return &queries[i];
    spirv_fail(reader, "OpenCL has no built-in variable %u", which);
}

static LLVMValueRef build_query(const struct spirv_step *step, const struct query *query,
                                LLVMValueRef index)
{
    LLVMTypeRef element = LLVMIntTypeInContext(step->reader->context, query->bits);
    if (query->width != 3) {
        struct spirv_call call = {query->name, "", .result = ir_vector_type(element, query->width)};
        LLVMValueRef whole = spirv_call(step, call);
        return index ? LLVMBuildExtractElement(step->builder, whole, index, "") : whole;
    }
    if (index)
        return spirv_call(step, (struct spirv_call){query->name, "u", {index}, .result = element});
    LLVMValueRef components[3];
    for (unsigned i = 0; i < 3; i++)
        components[i] = build_query(step, query, spirv_int(step->reader, i));
    return spirv_join(step, components, 3);
}

LLVMValueRef spirv_item_query(const struct spirv_step *step, uint32_t id, LLVMValueRef index)
{
    uint32_t variable = variable_of(spirv_entry(step->reader, id)->definition);
    const struct query *query = find_query(step->reader, variable);
    LLVMTypeRef type = spirv_pointee(step->reader, variable);
    if (!ir_is_integer(ir_element_type(type)) || ir_element_count(type) != query->width ||
        (index && query->width == 1))
        spirv_fail(step->reader, "the built-in variable %%%u has the wrong type", variable);
    return LLVMBuildIntCast2(step->builder, build_query(step, query, index),
                             index ? ir_element_type(type) : type, false, "");
}
