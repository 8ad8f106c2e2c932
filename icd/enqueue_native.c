// A native kernel is the application's own code, so its faults are the application's too.
#include "backend/queue/scheduler.h"
#include "backend/system/address_space.h"
#include "icd/mem.h"

#include <string.h>

struct native {
    void (*function)(void *arguments);
    bool has_arguments;
    _Alignas(COMMAND_PAYLOAD_ALIGNMENT) char arguments[];
};

struct native_call {
    void (*function)(void *arguments);
    const char *arguments;
    size_t size;
    cl_uint buffer_count;
    const cl_mem *buffers;
    const void **places;
};

static void run(struct command *command, uint64_t first, uint64_t end)
{
    (void)first, (void)end;
    struct native *native = command->payload;
    native->function(native->has_arguments ? native->arguments : NULL);
    address_space_note_handover();
}

static cl_int check_call(const struct native_call *call, cl_context context)
{
    if (!call->function)
        return icd_error(CL_INVALID_VALUE, "user_func is NULL");
    if (!call->arguments != !call->size || (!call->arguments && call->buffer_count))
        return icd_error(CL_INVALID_VALUE, "args does not agree with cb_args or num_mem_objects");
    if (!call->buffers != !call->buffer_count || !call->places != !call->buffer_count)
        return icd_error(CL_INVALID_VALUE,
                         "mem_list or args_mem_loc does not agree with num_mem_objects");
    for (cl_uint i = 0; i < call->buffer_count; i++) {
        cl_int code = mem_check_buffer(call->buffers[i], context);
        if (code != CL_SUCCESS)
            return code;
        size_t offset = (uintptr_t)call->places[i] - (uintptr_t)call->arguments;
        if (offset > call->size || call->size - offset < sizeof(void *))
            return icd_error(CL_INVALID_VALUE, "args_mem_loc[%u] is outside args", i);
    }
    return CL_SUCCESS;
}

static struct command *create(const struct native_call *call)
{
    static const struct command_type type = {
        .name = "native kernel", .run = run, .unbounded = true};
    struct command *command =
        call->size <= INT32_MAX
            ? command_create(&type, call->buffer_count, sizeof(struct native) + call->size)
            : NULL;
    if (!command)
        return NULL;
    struct native *native = command->payload;
    native->function = call->function;
    native->has_arguments = call->arguments != NULL;
    if (call->arguments)
        memcpy(native->arguments, call->arguments, call->size);
    for (cl_uint i = 0; i < call->buffer_count; i++) {
        cl_mem buffer = call->buffers[i];
        struct command_use use = mem_kernel_use(buffer, WEFT_ACCESS_READ | WEFT_ACCESS_WRITE);
        command_add_use(command, &use);
        memcpy(native->arguments + ((const char *)call->places[i] - call->arguments),
               (void *)&buffer->address, sizeof buffer->address);
    }
    return command;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events_in_wait_list,
                             const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_NATIVE_KERNEL, num_events_in_wait_list, wait_list, event, false};
    struct native_call call = {user_func, args, cb_args, num_mem_objects, mem_list, args_mem_loc};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = check_call(&call, queue->context);
    if (code == CL_SUCCESS)
        code = enqueue_submit(&enqueue, create(&call));
    // Nothing is known of its cost, and the application may be waiting for what it does.
    scheduler_flush();
    return code;
}
