#include "compiler/kernel/kernel.h"

#include "compiler/abi/launch.h"
#include "compiler/ir/build.h"

// The value that the variant gives a parameter, or -1.
static int64_t known_value(const struct kernel *kernel, unsigned parameter)
{
    const uint32_t *local = kernel->variant->local_size, *global = kernel->variant->global_size;
    unsigned dimension = parameter % 3;
    if (parameter == PARAMETER_KEPT_COUNT && local[0])
        return (int64_t)ir_round_up((uint64_t)local[0] * local[1] * local[2], KERNEL_KEPT_PADDING) +
               KERNEL_KEPT_PADDING;
    switch (parameter - dimension) {
    case PARAMETER_LOCAL_SIZE:
    case PARAMETER_ENQUEUED_LOCAL_SIZE:
        return local[0] ? (int64_t)local[dimension] : -1;
    case PARAMETER_GLOBAL_SIZE:
        return global[0] ? (int64_t)global[dimension] : -1;
    case PARAMETER_GLOBAL_OFFSET:
        return kernel_assumes(kernel, WEFT_ASSUME_ZERO_OFFSET) ? 0 : -1;
    case PARAMETER_GROUP_COUNT:
        return local[0] && global[0] ? (int64_t)(global[dimension] / local[dimension]) : -1;
    default:
        return -1;
    }
}

LLVMValueRef kernel_known_parameter(const struct kernel *kernel, unsigned parameter)
{
    int64_t value = known_value(kernel, parameter);
    return value < 0 ? NULL : build_integer(kernel->index_type, value);
}

LLVMValueRef kernel_parameter(const struct kernel *kernel, unsigned parameter)
{
    LLVMValueRef known = kernel_known_parameter(kernel, parameter);
    if (known)
        return known;
    return LLVMGetParam(LLVMGetBasicBlockParent(LLVMGetInsertBlock(ir.builder)), parameter);
}

static uint64_t global_id_limit(const struct kernel *kernel, unsigned dimension)
{
    if (kernel->variant->global_size[0] && kernel_assumes(kernel, WEFT_ASSUME_ZERO_OFFSET))
        return kernel->variant->global_size[dimension];
    return kernel_assumes(kernel, WEFT_ASSUME_SMALL) ? (1U << 31) - (1U << 16) : 0;
}

uint64_t kernel_parameter_limit(const struct kernel *kernel, unsigned parameter)
{
    unsigned dimension = parameter % 3;
    uint32_t local_size = kernel->variant->local_size[dimension];
    if (parameter == PARAMETER_SLOT || parameter == PARAMETER_SLOT_COUNT)
        return KERNEL_MAX_SLOTS + 1;
    if (parameter >= PARAMETER_WORK_DIM)
        return parameter < PARAMETER_FIRST_WORD ? 2 * WEFT_MAX_GROUP_SIZE : 0;
    switch (parameter - dimension) {
    case PARAMETER_POSITION:
        if (kernel->facts.merged[dimension])
            return global_id_limit(kernel, dimension);
        return local_size && !kernel->facts.is_linearised ? local_size : WEFT_MAX_GROUP_SIZE;
    case PARAMETER_GROUP_ID:
    case PARAMETER_GROUP_ORIGIN:
        return global_id_limit(kernel, dimension);
    case PARAMETER_LOCAL_SIZE:
    case PARAMETER_ENQUEUED_LOCAL_SIZE:
        return WEFT_MAX_GROUP_SIZE + 1;
    default:
        return kernel_assumes(kernel, WEFT_ASSUME_SMALL) ? (1U << 31) - (1U << 16) : 0;
    }
}

unsigned kernel_parameter_index(LLVMValueRef parameter)
{
    LLVMValueRef function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter)
        index++;
    return index;
}

static LLVMValueRef flatten(const struct kernel *kernel, const unsigned *slowest_first)
{
    if (kernel->facts.is_linearised)
        return kernel_parameter(kernel, PARAMETER_POSITION);
    LLVMValueRef id = LLVMConstNull(kernel->index_type);
    for (unsigned i = 0; i < 3; i++) {
        unsigned dimension = slowest_first[i];
        if (kernel->facts.merged[dimension] || kernel->variant->local_size[dimension] == 1)
            continue;
        id = LLVMBuildNSWMul(ir.builder, id,
                             kernel_parameter(kernel, PARAMETER_LOCAL_SIZE + dimension), "");
        id = LLVMBuildNSWAdd(ir.builder, id,
                             kernel_parameter(kernel, PARAMETER_POSITION + dimension), "");
    }
    return id;
}

LLVMValueRef kernel_linear_id(const struct kernel *kernel)
{
    return flatten(kernel, (unsigned[]){2, 1, 0});
}

LLVMValueRef kernel_kept_index(const struct kernel *kernel)
{
    return kernel->keeps_by_column ? flatten(kernel, (unsigned[]){2, 0, 1})
                                   : kernel_linear_id(kernel);
}

LLVMValueRef kernel_global_id(const struct kernel *kernel, const LLVMValueRef *parameters,
                              unsigned dimension)
{
    LLVMValueRef position = parameters[PARAMETER_POSITION + dimension];
    if (kernel->facts.merged[dimension])
        return position;
    if (kernel->facts.is_linearised)
        position = kernel_local_id_at(parameters[PARAMETER_POSITION],
                                      parameters + PARAMETER_LOCAL_SIZE, dimension);
    return build_binary(LLVMAdd, parameters[PARAMETER_GROUP_ORIGIN + dimension], position);
}

uint64_t kernel_reserve(struct kernel *kernel, uint64_t *area, uint64_t size, unsigned alignment)
{
    if (alignment > kernel->arena_alignment)
        kernel->arena_alignment = alignment;
    uint64_t offset = ir_round_up(*area, alignment < 4 ? 4 : alignment);
    *area = offset + size;
    return offset;
}

LLVMValueRef kernel_kept_address(const struct kernel *kernel, uint64_t offset, uint64_t size)
{
    LLVMValueRef count =
        build_resize(kernel_parameter(kernel, PARAMETER_KEPT_COUNT), ir.i64, false);
    LLVMValueRef id = build_resize(kernel_kept_index(kernel), ir.i64, false);
    LLVMValueRef own = build_advance(kernel_parameter(kernel, PARAMETER_KEPT),
                                     build_binary_constant(LLVMMul, id, (int64_t)size));
    return build_advance(own, build_binary_constant(LLVMMul, count, (int64_t)offset));
}

bool kernel_is_own_object(const struct kernel *kernel, unsigned parameter)
{
    unsigned argument = parameter - PARAMETER_FIRST_ARGUMENT;
    return argument < kernel->facts.argument_count ? kernel->arguments[argument].is_own_object
                                                   : parameter >= PARAMETER_STATE_IN;
}

bool kernel_is_unaliased(const struct kernel *kernel, unsigned parameter)
{
    return kernel_is_own_object(kernel, parameter) &&
           (parameter < PARAMETER_FIRST_ARGUMENT || !kernel->facts.has_ordered_memory);
}

LLVMValueRef kernel_local_id_at(LLVMValueRef position, const LLVMValueRef *local_size,
                                unsigned dimension)
{
    for (unsigned d = 0; d < dimension; d++)
        position = build_binary(LLVMUDiv, position, local_size[d]);
    return dimension < 2 ? build_binary(LLVMURem, position, local_size[dimension]) : position;
}

void kernel_adopt(struct kernel *kernel, LLVMValueRef function)
{
    kernel->function = function;
    kernel->index_type = LLVMTypeOf(LLVMGetParam(function, PARAMETER_POSITION));
    if (kernel->variant->checks && kernel->info)
        ir_add_attribute(function, IR_FUNCTION, KERNEL_NO_SPECULATION, 0);
    kernel->coarsening = 1;
    kernel->arena_alignment = WEFT_LOCAL_ALIGNMENT;
    for (LLVMValueRef global = LLVMGetFirstGlobal(ir.module); global;
         global = LLVMGetNextGlobal(global)) {
        if (ir_space(global) != IR_LOCAL)
            continue;
        struct local_variable *local = SCRATCH_NEW(struct local_variable, 1);
        local->variable = global;
        local->name = scratch_format("%s", ir_name(global));
        list_add(&kernel->locals, local);
    }
}
