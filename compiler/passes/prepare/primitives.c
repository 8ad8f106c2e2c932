// Needs an inlined kernel. Leaves no call to a primitive but the barrier and those between lanes.
// Decides in which dimensions the work-item loops run straight across groups: those in which the
// kernel cannot tell its groups apart, if it has no barrier, local memory or sub-group primitive.
//
//     get_global_id(0)
//     // becomes, unless groups are merged in that dimension,
//     group_origin[0] + position[0]
#include "compiler/builtins/primitives.h"
#include "compiler/abi/launch.h"
#include "compiler/ir/build.h"
#include "compiler/ir/edit.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/kernel/sub_groups.h"
#include "compiler/passes/prepare/passes.h"

#include <string.h>

static struct list calls_to(const char *name)
{
    LLVMValueRef primitive = LLVMGetNamedFunction(ir.module, name);
    return primitive ? ir_users(primitive) : (struct list){0};
}

static unsigned query_of(LLVMValueRef call)
{
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 0));
}

static bool shares_memory(const struct kernel *kernel)
{
    for (unsigned i = 0; i < kernel->facts.argument_count; i++)
        if (kernel->info->arguments[i].kind == WEFT_ARGUMENT_LOCAL)
            return true;
    return kernel->facts.has_barriers || kernel->locals.count || kernel->facts.sub_group_lanes;
}

static void choose_merged(struct kernel *kernel, const struct list *queries)
{
    bool asked[ITEM_QUERY_COUNT] = {false};
    LIST_EACH (LLVMValueRef, call, *queries)
        asked[query_of(call)] |= LLVMGetFirstUse(call) != NULL;
    const uint32_t *local_size = kernel->variant->local_size;
    bool uniform = local_size[0] || kernel_assumes(kernel, WEFT_ASSUME_UNIFORM_GROUPS);
    for (unsigned d = 0; d < 3; d++) {
        bool sees_group = asked[ITEM_LOCAL_ID + d] || asked[ITEM_GROUP_ID + d] ||
                          asked[ITEM_LOCAL_LINEAR_ID] || (asked[ITEM_LOCAL_SIZE + d] && !uniform);
        kernel->facts.merged[d] = kernel_may(kernel, WEFT_OPT_MERGE_GROUPS) &&
                                  !shares_memory(kernel) && (!sees_group || local_size[d] == 1);
        if (kernel->facts.merged[d])
            kernel_note(kernel, WEFT_OPT_MERGE_GROUPS);
    }
}

static LLVMValueRef build_id(const struct kernel *kernel, unsigned kind, unsigned dimension)
{
    LLVMValueRef position = kernel_parameter(kernel, PARAMETER_POSITION + dimension);
    LLVMValueRef zero = LLVMConstNull(kernel->index_type);
    if (kernel->facts.merged[dimension]) {
        if (kind == ITEM_GROUP_ID)
            return LLVMBuildNUWSub(ir.builder, position,
                                   kernel_parameter(kernel, PARAMETER_GLOBAL_OFFSET + dimension),
                                   "");
        return kind == ITEM_GLOBAL_ID ? position : zero;
    }
    if (kind == ITEM_GROUP_ID)
        return kernel_parameter(kernel, PARAMETER_GROUP_ID + dimension);
    if (kernel->facts.is_linearised)
        position =
            kernel_local_id_at(kernel_linear_id(kernel),
                               (LLVMValueRef[]){kernel_parameter(kernel, PARAMETER_LOCAL_SIZE),
                                                kernel_parameter(kernel, PARAMETER_LOCAL_SIZE + 1)},
                               dimension);
    if (kernel->variant->local_size[dimension] == 1)
        position = zero;
    if (kind == ITEM_LOCAL_ID)
        return position;
    LLVMValueRef id = LLVMBuildNUWAdd(
        ir.builder, kernel_parameter(kernel, PARAMETER_GROUP_ORIGIN + dimension), position, "");
    LLVMSetNSW(id, kernel_assumes(kernel, WEFT_ASSUME_SMALL));
    return id;
}

static LLVMValueRef build_query(const struct kernel *kernel, unsigned query)
{
    static const unsigned parameters[ITEM_QUERY_COUNT] = {
        [ITEM_LOCAL_SIZE] = PARAMETER_LOCAL_SIZE,
        [ITEM_ENQUEUED_LOCAL_SIZE] = PARAMETER_ENQUEUED_LOCAL_SIZE,
        [ITEM_GLOBAL_SIZE] = PARAMETER_GLOBAL_SIZE,
        [ITEM_GLOBAL_OFFSET] = PARAMETER_GLOBAL_OFFSET,
        [ITEM_GROUP_COUNT] = PARAMETER_GROUP_COUNT,
        [ITEM_WORK_DIM] = PARAMETER_WORK_DIM,
        [ITEM_WORKER] = PARAMETER_WORKER,
        [ITEM_ARGUMENTS] = PARAMETER_ARGUMENT_BLOCK,
        [ITEM_VARIABLES] = PARAMETER_VARIABLES,
        [ITEM_VARIABLES_SIZE] = PARAMETER_VARIABLES_SIZE,
        [ITEM_ARENA] = PARAMETER_ARENA,
        [ITEM_LOCAL_END] = PARAMETER_LOCAL_END,
        [ITEM_ARENA_END] = PARAMETER_ARENA_END,
    };
    unsigned dimension = query < ITEM_WORK_DIM ? query % 3 : 0;
    if (query < ITEM_LOCAL_SIZE)
        return build_id(kernel, query - dimension, dimension);
    if (query == ITEM_SUB_GROUP_SIZE)
        return build_i64(kernel->facts.sub_group_size);
    if (query == ITEM_LOCAL_LINEAR_ID)
        return kernel_linear_id(kernel);
    return kernel_parameter(kernel, parameters[query - dimension] + dimension);
}

static void lower_query(const struct kernel *kernel, LLVMValueRef call)
{
    build_before(call);
    LLVMValueRef value = build_query(kernel, query_of(call));
    edit_replace(call, ir_is_pointer(LLVMTypeOf(value)) ? build_cast(LLVMPtrToInt, value, ir.i64)
                                                        : build_resize(value, ir.i64, false));
}

// Calls the function at `offset` in the worker, with the worker and the primitive's arguments.
static void lower_to_worker(const struct kernel *kernel, const char *primitive, size_t offset)
{
    struct list calls = calls_to(primitive);
    LIST_EACH (LLVMValueRef, call, calls) {
        unsigned count = 1 + LLVMGetNumArgOperands(call);
        LLVMValueRef worker = kernel_parameter(kernel, PARAMETER_WORKER), arguments[count];
        LLVMTypeRef types[count];
        for (unsigned i = 0; i < count; i++) {
            arguments[i] = i ? LLVMGetOperand(call, i - 1) : worker;
            types[i] = LLVMTypeOf(arguments[i]);
        }
        build_before(call);
        LLVMValueRef function =
            build_load(ir.pointer, build_advance_constant(worker, (int64_t)offset), 8);
        LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(call), types, count, false);
        edit_replace(call, LLVMBuildCall2(ir.builder, type, function, arguments, count, ""));
    }
}

static void state_ranges(const struct kernel *kernel)
{
    unsigned range = LLVMGetEnumAttributeKindForName("range", strlen("range"));
    for (unsigned i = 0; i < PARAMETER_FIRST_WORD; i++) {
        uint64_t low = 0, limit = kernel_parameter_limit(kernel, i);
        if (limit)
            LLVMAddAttributeAtIndex(kernel->function, i + 1,
                                    LLVMCreateConstantRangeAttribute(ir.context, range,
                                                                     ir_bits(kernel->index_type),
                                                                     &low, &limit));
    }
}

// This waits until the checks are in, since LLVM deletes an access that a constant puts outside.
static void use_known_arguments(const struct kernel *kernel)
{
    for (unsigned i = 0; i < kernel->facts.argument_count; i++)
        for (unsigned j = 0; j < kernel->variant->known_count; j++) {
            const struct weft_known_value *known = &kernel->variant->known[j];
            LLVMValueRef parameter = LLVMGetParam(kernel->function, PARAMETER_FIRST_ARGUMENT + i);
            LLVMTypeRef type = LLVMTypeOf(parameter);
            if (known->offset != kernel->arguments[i].offset || ir_is_pointer(type) ||
                ir_bits(type) != 8 * known->size)
                continue;
            LLVMValueRef bits = build_integer(LLVMIntTypeInContext(ir.context, ir_bits(type)),
                                              (int64_t)known->bits);
            LLVMReplaceAllUsesWith(parameter, LLVMConstBitCast(bits, type));
        }
}

void pass_lower_primitives(struct kernel *kernel)
{
    use_known_arguments(kernel);
    // Folds the choice of dimension, so that only the queries that matter are left.
    if (kernel->facts.optimise)
        run_llvm(kernel, NULL, "function(sroa,early-cse,simplifycfg,adce)");
    struct list queries = calls_to(PRIMITIVE_ITEM);
    sub_groups_prepare(kernel);
    choose_merged(kernel, &queries);
    state_ranges(kernel);
    LIST_EACH (LLVMValueRef, call, queries)
        lower_query(kernel, call);

    lower_to_worker(kernel, PRIMITIVE_PRINT, offsetof(struct weft_worker, print));
    lower_to_worker(kernel, PRIMITIVE_FAIL_ASSERTION, offsetof(struct weft_worker, fail_assertion));
    struct list variables = calls_to(PRIMITIVE_VARIABLES);
    LIST_EACH (LLVMValueRef, call, variables) {
        build_before(call);
        edit_replace(call,
                     LLVMBuildPointerCast(ir.builder, kernel_parameter(kernel, PARAMETER_VARIABLES),
                                          LLVMTypeOf(call), ""));
    }
}
