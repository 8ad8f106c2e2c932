// Work-item functions and barriers.
#include "compiler/builtins/expand/rules.h"
#include "compiler/builtins/primitives.h"

#define DIMENSIONS 3

LLVMValueRef rules_query(const struct site *site, int which)
{
    LLVMValueRef argument = site_integer(LLVMInt32TypeInContext(site->context), which);
    LLVMValueRef call = site_call_primitive(site, PRIMITIVE_ITEM,
                                            LLVMInt64TypeInContext(site->context), &argument, 1);
    LLVMValueRef function = LLVMGetCalledValue(call);
    site_add_attribute(function, "memory", 0);
    site_add_attribute(function, "willreturn", 0);
    return call;
}

static LLVMValueRef expand_query(const struct site *site, const struct rule *rule)
{
    return LLVMBuildIntCast2(site->builder, rules_query(site, rule->detail), site->result, false,
                             "");
}

// Past the last dimension, ids and offsets are 0, and sizes are 1.
static LLVMValueRef expand_dimension(const struct site *site, const struct rule *rule)
{
    LLVMValueRef dimension = site->arguments[0];
    uint64_t known = site_constant_or(dimension, DIMENSIONS);
    if (known < DIMENSIONS)
        return rules_query(site, rule->detail + (int)known);
    bool is_size = rule->detail >= ITEM_LOCAL_SIZE && rule->detail != ITEM_GLOBAL_OFFSET;
    LLVMValueRef result = site_integer(LLVMInt64TypeInContext(site->context), is_size);
    for (int i = 0; i < DIMENSIONS; i++) {
        LLVMValueRef is_this = LLVMBuildICmp(site->builder, LLVMIntEQ, dimension,
                                             site_integer(LLVMTypeOf(dimension), i), "");
        result = LLVMBuildSelect(site->builder, is_this, rules_query(site, rule->detail + i),
                                 result, "");
    }
    return result;
}

static void build_barrier(const struct site *site, unsigned spaces)
{
    LLVMValueRef call =
        site_call_primitive(site, PRIMITIVE_BARRIER, LLVMVoidTypeInContext(site->context), NULL, 0);
    site_add_attribute(LLVMGetCalledValue(call), "convergent", 0);
    site_note_for_races(call, spaces);
}

static LLVMValueRef expand_barrier(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef scope = site->arguments[1];
    if (scope)
        rules_barrier_fence(site, site->arguments[0], scope);
    build_barrier(site, rules_named_spaces(site->arguments[0]));
    return NULL;
}

// Each work-item has done its share of every copy by the time it waits.
static LLVMValueRef expand_wait(const struct site *site, const struct rule *rule)
{
    (void)rule;
    LLVMValueRef arguments[] = {
        site->arguments[0],
        LLVMBuildPointerCast(site->builder, site->arguments[1],
                             LLVMPointerTypeInContext(site->context, SPACE_GENERIC), "")};
    site_call_primitive(site, PRIMITIVE_AWAIT, LLVMVoidTypeInContext(site->context), arguments, 2);
    build_barrier(site, NOTE_LOCAL);
    return NULL;
}

const struct rule rules_item[] = {
    {"get_global_id", "i", expand_dimension, .detail = ITEM_GLOBAL_ID},
    {"get_local_id", "i", expand_dimension, .detail = ITEM_LOCAL_ID},
    {"get_group_id", "i", expand_dimension, .detail = ITEM_GROUP_ID},
    {"get_local_size", "i", expand_dimension, .detail = ITEM_LOCAL_SIZE},
    {"get_enqueued_local_size", "i", expand_dimension, .detail = ITEM_ENQUEUED_LOCAL_SIZE},
    {"get_global_size", "i", expand_dimension, .detail = ITEM_GLOBAL_SIZE},
    {"get_global_offset", "i", expand_dimension, .detail = ITEM_GLOBAL_OFFSET},
    {"get_num_groups", "i", expand_dimension, .detail = ITEM_GROUP_COUNT},
    {"get_work_dim", "", expand_query, .detail = ITEM_WORK_DIM},
    {"get_local_linear_id", "", expand_query, .detail = ITEM_LOCAL_LINEAR_ID},
    {"barrier", "i", .expand = expand_barrier},
    {"work_group_barrier", "i|.", .expand = expand_barrier},
    {"wait_group_events", "i.", .expand = expand_wait},
    {0},
};
