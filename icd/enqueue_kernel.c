#include "icd/enqueue_kernel.h"

#include "backend/commands/launch.h"
#include "icd/image.h"
#include "icd/svm.h"

#include <stdlib.h>
#include <string.h>

cl_int enqueue_check_kernel(cl_command_queue queue, cl_kernel handle, struct built_kernel **built)
{
    const struct kernel_binding *kernel = kernel_binding(handle);
    if (!kernel)
        return icd_error(CL_INVALID_KERNEL, "%p is not a kernel", (void *)handle);
    if (kernel->context != queue->context)
        return icd_error(CL_INVALID_CONTEXT, "kernel %s and the queue have different contexts",
                         kernel->info->name);
    *built = kernel_code(kernel, queue->device);
    if (!*built)
        return icd_error(CL_INVALID_PROGRAM_EXECUTABLE,
                         "kernel %s has not been built for the queue's device", kernel->info->name);
    return CL_SUCCESS;
}

static cl_int check_arguments(cl_kernel handle, const struct weft_kernel_info *info)
{
    const struct kernel_binding *kernel = &handle->binding;
    if (kernel->unset_count)
        return icd_error(CL_INVALID_KERNEL_ARGS, "argument %s of kernel %s is not set",
                         kernel_unset_argument(handle), kernel->info->name);
    // Alignment pads each local argument, which must not count against the limit.
    uint64_t local_bytes = kernel->local_argument_bytes + info->local_bytes;
    if (local_bytes >
        DEVICE_LOCAL_MEMORY_SIZE + (uint64_t)kernel->info->argument_count * WEFT_LOCAL_ALIGNMENT)
        return icd_error(CL_OUT_OF_RESOURCES,
                         "kernel %s asks for %lu bytes of local memory, and the device has %d",
                         kernel->info->name, local_bytes, DEVICE_LOCAL_MEMORY_SIZE);
    return CL_SUCCESS;
}

static void add_pointer_use(struct command *command, const struct kernel_binding *kernel,
                            const struct weft_argument_info *argument, uint32_t index)
{
    struct weft_buffer_argument pointer;
    memcpy(&pointer, (const char *)kernel->arguments + argument->offset, sizeof pointer);
    struct command_use use = svm_argument_use(kernel->context, pointer.address);
    if (!use.owner)
        return;
    use.access = argument->access;
    use.argument_number = index + 1;
    command_add_use(command, &use);
    counted_release(use.owner);
}

static struct weft_buffer_argument *buffer_in(void *block, const struct kernel_binding *kernel,
                                              uint32_t index)
{
    const struct weft_argument_info *argument = &kernel->info->arguments[index];
    bool is_buffer = kernel->memory[index] && argument->kind != WEFT_ARGUMENT_IMAGE;
    return is_buffer ? (void *)((char *)block + argument->offset) : NULL;
}

// A member pointer that leads into no shared allocation, or NULL.
static struct weft_buffer_argument *unbounded_in(void *block, const struct kernel_binding *kernel,
                                                 uint32_t index)
{
    struct weft_buffer_argument *member =
        (void *)((char *)block + kernel->info->arguments[index].offset);
    return index >= kernel->info->given_count && member->size == UINT64_MAX ? member : NULL;
}

static bool may_be_enclosed(const struct kernel_binding *kernel)
{
    for (uint32_t i = kernel->info->given_count; i < kernel->info->argument_count; i++)
        if (unbounded_in(kernel->arguments, kernel, i))
            return true;
    return kernel->has_had_sub_buffer;
}

// Xsuite passes a buffer and sub-buffers of it, and follows offsets from those to anywhere in it.
// So a sub-buffer gets the bounds of another argument that holds it, and so does such a member
// pointer. Returns a block to free().
static void *with_enclosing_bounds(const struct kernel_binding *kernel)
{
    void *block = malloc(kernel->info->argument_block_size);
    if (block)
        memcpy(block, kernel->arguments, kernel->info->argument_block_size);
    for (uint32_t i = 0; block && i < kernel->info->argument_count; i++) {
        struct weft_buffer_argument *inner =
            buffer_in(block, kernel, i) ?: unbounded_in(block, kernel, i);
        for (uint32_t j = 0; inner && j < kernel->info->argument_count; j++) {
            const struct weft_buffer_argument *outer = buffer_in(kernel->arguments, kernel, j);
            uint64_t before = outer ? (uintptr_t)inner->address - (uintptr_t)outer->address : 0;
            if (outer && before >= inner->before && before < outer->size &&
                (inner->size == UINT64_MAX || outer->size - before >= inner->size))
                *inner =
                    (struct weft_buffer_argument){inner->address, outer->size - before, before};
        }
    }
    return block;
}

static cl_int add_memory_use(struct command *command, const struct kernel_binding *kernel,
                             const struct weft_argument_info *argument, uint32_t index)
{
    cl_int code = kernel_hold_memory(kernel, index);
    if (code != CL_SUCCESS)
        return code;
    cl_mem memory = kernel->memory[index];
    struct command_use use = mem_kernel_use(memory, argument->access);
    if (argument->kind == WEFT_ARGUMENT_IMAGE)
        use.span = image_span(memory);
    use.argument_number = index + 1;
    command_add_use(command, &use);
    icd_drop(memory);
    return CL_SUCCESS;
}

static cl_int add_uses(struct command *command, const struct kernel_binding *kernel,
                       const struct weft_kernel_info *info)
{
    cl_int code = CL_SUCCESS;
    for (uint32_t i = 0; code == CL_SUCCESS && i < info->argument_count; i++) {
        const struct weft_argument_info *argument = &info->arguments[i];
        if (kernel->memory[i])
            code = add_memory_use(command, kernel, argument, i);
        else if (argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT)
            add_pointer_use(command, kernel, argument, i);
    }
    return code;
}

static uint32_t count_memory_arguments(const struct weft_kernel_info *info)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        uint32_t kind = info->arguments[i].kind;
        count += kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT ||
                 kind == WEFT_ARGUMENT_IMAGE;
    }
    return count;
}

static cl_int bind_variables(struct built_program *program, cl_device_id device,
                             struct weft_launch *shape)
{
    shape->variables_size = program->variables_size;
    shape->variables = program->variables_size ? built_program_variables(program, device) : NULL;
    return shape->variables || !program->variables_size ? CL_SUCCESS : icd_no_memory();
}

cl_int enqueue_make_launch(cl_command_queue queue, cl_kernel handle, const struct range *range,
                           const struct command_use *counts, struct command **command)
{
    struct built_kernel *built;
    struct weft_launch shape;
    cl_int code = enqueue_check_kernel(queue, handle, &built);
    if (code == CL_SUCCESS)
        code = check_arguments(handle, &built->info);
    if (code == CL_SUCCESS)
        code = range_resolve(range, &built->info, queue->device->workers.count, &shape);
    if (code == CL_SUCCESS)
        code = bind_variables(built->program, queue->device, &shape);
    if (code != CL_SUCCESS)
        return code;
    const struct kernel_binding *kernel = &handle->binding;
    shape.local_argument_bytes = kernel->local_argument_bytes;
    bool needs_block = may_be_enclosed(kernel);
    void *block = needs_block ? with_enclosing_bounds(kernel) : NULL;
    if (needs_block && !block)
        return icd_no_memory();
    shape.arguments = block ? block : kernel->arguments;
    *command = launch_create(built, &built->info, queue->context->allocation_owner, &shape,
                             count_memory_arguments(&built->info), counts);
    free(block);
    if (!*command)
        return icd_no_memory();
    code = add_uses(*command, kernel, &built->info);
    if (code != CL_SUCCESS) {
        command_release(*command);
        *command = NULL;
    }
    return code;
}

cl_int enqueue_run_once(cl_command_queue queue, struct built_kernel *built)
{
    static const size_t one = 1;
    struct weft_launch shape = {0};
    cl_int code = range_resolve(&(struct range){1, NULL, &one, &one}, &built->info, 1, &shape);
    if (code == CL_SUCCESS)
        code = bind_variables(built->program, queue->device, &shape);
    if (code != CL_SUCCESS)
        return code;
    struct enqueue enqueue = {.queue = queue, .type = CL_COMMAND_TASK, .blocking = true};
    return enqueue_submit(
        &enqueue,
        launch_create(built, &built->info, queue->context->allocation_owner, &shape, 0, NULL));
}

static cl_int enqueue_launch(const struct enqueue *enqueue, cl_kernel kernel,
                             const struct range *range)
{
    struct command *command;
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = enqueue_make_launch(enqueue->queue, kernel, range, NULL, &command);
    return code != CL_SUCCESS ? code : enqueue_submit(enqueue, command);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_NDRANGE_KERNEL, num_events_in_wait_list, wait_list, event, false};
    struct range range = {work_dim, global_work_offset, global_work_size, local_work_size};
    return enqueue_launch(&enqueue, kernel, &range);
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint num_events_in_wait_list,
                     const cl_event *wait_list, cl_event *event)
{
    static const size_t one = 1;
    struct enqueue enqueue = {queue,     CL_COMMAND_TASK, num_events_in_wait_list,
                              wait_list, event,           false};
    return enqueue_launch(&enqueue, kernel, &(struct range){1, NULL, &one, &one});
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue queue, cl_kernel kernel,
                                            cl_uint work_dim, const size_t *global_work_offset,
                                            const size_t *global_work_size, size_t *suggested)
{
    struct built_kernel *built;
    struct weft_launch shape;
    struct range range = {work_dim, global_work_offset, global_work_size, NULL};
    cl_int code = icd_check(queue, ICD_QUEUE);
    if (code == CL_SUCCESS)
        code = enqueue_check_kernel(queue, kernel, &built);
    if (code == CL_SUCCESS)
        code = check_arguments(kernel, &built->info);
    if (code == CL_SUCCESS)
        code = range_resolve(&range, &built->info, queue->device->workers.count, &shape);
    if (code != CL_SUCCESS)
        return code;
    if (!shape.global_size[0] || !shape.global_size[1] || !shape.global_size[2])
        return icd_error(CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL or has a zero");
    if (!suggested)
        return icd_error(CL_INVALID_VALUE, "suggested_local_work_size is NULL");
    for (cl_uint i = 0; i < work_dim; i++)
        suggested[i] = shape.local_size[i];
    return CL_SUCCESS;
}
