#include "compiler/passes/item.h"

#include "compiler/abi/launch.h"
#include "compiler/ir/build.h"
#include "compiler/passes/sub_groups.h"

// The value that the variant gives a parameter, or -1.
static int64_t known_value(const struct item_kernel *kernel, unsigned parameter)
{
    const uint32_t *local = kernel->variant->local_size, *global = kernel->variant->global_size;
    unsigned dimension = parameter % 3;
    if (parameter == PARAMETER_KEPT_COUNT && local[0])
        return (int64_t)ir_round_up((uint64_t)local[0] * local[1] * local[2], ITEM_KEPT_PADDING) +
               ITEM_KEPT_PADDING;
    switch (parameter - dimension) {
    case PARAMETER_LOCAL_SIZE:
    case PARAMETER_ENQUEUED_LOCAL_SIZE:
        return local[0] ? (int64_t)local[dimension] : -1;
    case PARAMETER_GLOBAL_SIZE:
        return global[0] ? (int64_t)global[dimension] : -1;
    case PARAMETER_GLOBAL_OFFSET:
        return item_assumes(kernel, WEFT_ASSUME_ZERO_OFFSET) ? 0 : -1;
    case PARAMETER_GROUP_COUNT:
        return local[0] && global[0] ? (int64_t)(global[dimension] / local[dimension]) : -1;
    default:
        return -1;
    }
}

LLVMValueRef item_known_parameter(const struct item_kernel *kernel, unsigned parameter)
{
    int64_t value = known_value(kernel, parameter);
    return value < 0 ? NULL : build_integer(kernel->index_type, value);
}

LLVMValueRef item_parameter(const struct item_kernel *kernel, unsigned parameter)
{
    LLVMValueRef known = item_known_parameter(kernel, parameter);
    if (known)
        return known;
    return LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir.builder)), parameter);
}

static uint64_t global_id_limit(const struct item_kernel *kernel, unsigned dimension)
{
    if (kernel->variant->global_size[0] && item_assumes(kernel, WEFT_ASSUME_ZERO_OFFSET))
        return kernel->variant->global_size[dimension];
    return item_assumes(kernel, WEFT_ASSUME_SMALL) ? (1U << 31) - (1U << 16) : 0;
}

uint64_t item_parameter_limit(const struct item_kernel *kernel, unsigned parameter)
{
    unsigned dimension = parameter % 3;
    uint32_t local_size = kernel->variant->local_size[dimension];
    if (parameter == PARAMETER_SLOT || parameter == PARAMETER_SLOT_COUNT)
        return ITEM_MAX_SLOTS + 1;
    if (parameter >= PARAMETER_WORK_DIM)
        return parameter < PARAMETER_FIRST_WORD ? 2 * WEFT_MAX_GROUP_SIZE : 0;
    switch (parameter - dimension) {
    case PARAMETER_POSITION:
        if (kernel->merged[dimension])
            return global_id_limit(kernel, dimension);
        return local_size && !kernel->is_flat ? local_size : WEFT_MAX_GROUP_SIZE;
    case PARAMETER_GROUP_ID:
    case PARAMETER_GROUP_ORIGIN:
        return global_id_limit(kernel, dimension);
    case PARAMETER_LOCAL_SIZE:
    case PARAMETER_ENQUEUED_LOCAL_SIZE:
        return WEFT_MAX_GROUP_SIZE + 1;
    default:
        return item_assumes(kernel, WEFT_ASSUME_SMALL) ? (1U << 31) - (1U << 16) : 0;
    }
}

unsigned item_parameter_index(LLVMValueRef parameter)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter)
        index++;
    return index;
}

static LLVMValueRef flatten(const struct item_kernel *kernel, const unsigned *slowest_first)
{
    if (kernel->is_flat)
        return item_parameter(kernel, PARAMETER_POSITION);
    LLVMValueRef id = LLVMConstNull(kernel->index_type);
    for (unsigned i = 0; i < 3; i++) {
        unsigned dimension = slowest_first[i];
        if (kernel->merged[dimension] || kernel->variant->local_size[dimension] == 1)
            continue;
        id = LLVMBuildNSWMul(ir.builder, id,
                             item_parameter(kernel, PARAMETER_LOCAL_SIZE + dimension), "");
        id = LLVMBuildNSWAdd(ir.builder, id, item_parameter(kernel, PARAMETER_POSITION + dimension),
                             "");
    }
    return id;
}

LLVMValueRef item_linear_id(const struct item_kernel *kernel)
{
    return flatten(kernel, (unsigned[]){2, 1, 0});
}

LLVMValueRef item_kept_index(const struct item_kernel *kernel)
{
    return kernel->keeps_by_column ? flatten(kernel, (unsigned[]){2, 0, 1})
                                   : item_linear_id(kernel);
}

LLVMValueRef item_global_id(const struct item_kernel *kernel, const LLVMValueRef *parameters,
                            unsigned dimension)
{
    LLVMValueRef position = parameters[PARAMETER_POSITION + dimension];
    if (kernel->merged[dimension])
        return position;
    if (kernel->is_flat)
        position = sub_groups_local_id(parameters[PARAMETER_POSITION],
                                       parameters + PARAMETER_LOCAL_SIZE, dimension);
    return build_binary(LLVMAdd, parameters[PARAMETER_GROUP_ORIGIN + dimension], position);
}

uint64_t item_reserve(struct item_kernel *kernel, uint64_t *area, uint64_t size, unsigned alignment)
{
    if (alignment > kernel->arena_alignment)
        kernel->arena_alignment = alignment;
    uint64_t offset = ir_round_up(*area, alignment < 4 ? 4 : alignment);
    *area = offset + size;
    return offset;
}

LLVMValueRef item_kept_address(const struct item_kernel *kernel, uint64_t offset, uint64_t size)
{
    LLVMValueRef count = build_resize(item_parameter(kernel, PARAMETER_KEPT_COUNT), ir.i64, false);
    LLVMValueRef id = build_resize(item_kept_index(kernel), ir.i64, false);
    LLVMValueRef own = build_advance(item_parameter(kernel, PARAMETER_KEPT),
                                     build_binary_constant(LLVMMul, id, (int64_t)size));
    return build_advance(own, build_binary_constant(LLVMMul, count, (int64_t)offset));
}

bool item_is_own_object(const struct item_kernel *kernel, unsigned parameter)
{
    unsigned argument = parameter - PARAMETER_FIRST_ARGUMENT;
    return argument < kernel->info->argument_count ? kernel->is_own_object[argument]
                                                   : parameter >= PARAMETER_STATE_IN;
}

bool item_is_unaliased(const struct item_kernel *kernel, unsigned parameter)
{
    return item_is_own_object(kernel, parameter) &&
           (parameter < PARAMETER_FIRST_ARGUMENT || !kernel->has_ordered_memory);
}
