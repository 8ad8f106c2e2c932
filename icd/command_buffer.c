// A command buffer's life, and its replay.
#include "icd/command_buffer.h"

#include "icd/event.h"
#include "icd/info.h"
#include "support/lock.h"

#include <stdlib.h>
#include <string.h>

static struct lock lock;

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&lock);
}

cl_int command_buffer_read_pairs(const cl_properties *list, cl_properties first,
                                 cl_properties second, struct property_pairs *pairs)
{
    size_t count = 0;
    for (; list && list[count]; count += 2) {
        if (count == 4 || (list[count] != first && list[count] != second) ||
            (count && list[count] == list[0]))
            return icd_error(CL_INVALID_VALUE, "property 0x%lx is unknown or given twice",
                             list[count]);
        pairs->values[list[count] == second] = list[count + 1];
    }
    pairs->size = list ? (count + 1) * sizeof *list : 0;
    if (list)
        memcpy(pairs->list, list, pairs->size);
    return CL_SUCCESS;
}

static void destroy(void *handle)
{
    cl_command_buffer_khr buffer = handle;
    for (cl_uint i = 0; i < buffer->count; i++) {
        command_release(buffer->commands[i].command);
        command_buffer_destroy_dispatch(buffer->commands[i].dispatch);
    }
    icd_drop(buffer->queue);
    free(buffer->commands);
    free(buffer);
}

static cl_int read_properties(const cl_properties *list, struct property_pairs *pairs)
{
    const cl_properties flags =
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
    const cl_properties asserts = CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
    cl_int code = command_buffer_read_pairs(list, CL_COMMAND_BUFFER_FLAGS_KHR,
                                            CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, pairs);
    if (code == CL_SUCCESS && ((pairs->values[0] & ~flags) || (pairs->values[1] & ~asserts)))
        return icd_error(CL_INVALID_VALUE,
                         "the command buffer's flags or asserts have unknown bits");
    return code;
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint num_queues, const cl_command_queue *queues,
                                               const cl_command_buffer_properties_khr *properties,
                                               cl_int *errcode_ret)
{
    struct property_pairs pairs = {0};
    cl_int code = num_queues == 1 && queues
                      ? icd_check(*queues, ICD_QUEUE)
                      : icd_error(CL_INVALID_VALUE, "a command buffer has exactly one queue");
    if (code == CL_SUCCESS)
        code = read_properties(properties, &pairs);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    cl_command_buffer_khr buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return icd_null(errcode_ret, icd_no_memory());
    icd_object_init(&buffer->object, ICD_COMMAND_BUFFER, destroy);
    buffer->queue = icd_hold(*queues);
    buffer->properties = pairs;
    buffer->is_mutable = pairs.values[0] & CL_COMMAND_BUFFER_MUTABLE_KHR;
    buffer->keeps_group_count = pairs.values[1];
    return icd_return(errcode_ret, CL_SUCCESS, buffer);
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer)
{
    return icd_retain(buffer, ICD_COMMAND_BUFFER);
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer)
{
    return icd_release(buffer, ICD_COMMAND_BUFFER);
}

static cl_int check_recordable(cl_command_buffer_khr buffer)
{
    if (!icd_is(buffer, ICD_COMMAND_BUFFER))
        return icd_invalid(buffer, ICD_COMMAND_BUFFER);
    if (buffer->finalized)
        return icd_error(CL_INVALID_OPERATION, "the command buffer has been finalized");
    return CL_SUCCESS;
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr buffer)
{
    cl_int code = check_recordable(buffer);
    if (code != CL_SUCCESS)
        return code;
    lock_acquire(&lock);
    buffer->finalized = true;
    lock_release(&lock);
    return CL_SUCCESS;
}

// Commands replay in the order of recording, which meets every sync point. Point N is command N
// - 1.
static cl_int check_sync_points(const struct recording *recording)
{
    if (!recording->wait_count != !recording->wait_list)
        return icd_error(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                         "the list of sync points does not agree with their number");
    for (cl_uint i = 0; i < recording->wait_count; i++) {
        if (recording->wait_list[i] == 0 || recording->wait_list[i] > recording->buffer->count)
            return icd_error(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                             "%u is not a sync point of this command buffer",
                             recording->wait_list[i]);
    }
    return CL_SUCCESS;
}

cl_int command_buffer_begin(const struct recording *recording)
{
    cl_int code = check_recordable(recording->buffer);
    if (code == CL_SUCCESS && recording->queue)
        return icd_error(CL_INVALID_COMMAND_QUEUE, "command_queue must be NULL");
    return code != CL_SUCCESS ? code : check_sync_points(recording);
}

static bool make_room(cl_command_buffer_khr buffer)
{
    if (buffer->count < buffer->capacity)
        return true;
    cl_uint capacity = buffer->capacity * 2 + 8;
    struct recorded_command *commands = reallocarray(buffer->commands, capacity, sizeof *commands);
    if (!commands)
        return false;
    buffer->commands = commands;
    buffer->capacity = capacity;
    return true;
}

cl_int command_buffer_append(const struct recording *recording, struct recorded_command command,
                             cl_uint *index)
{
    cl_command_buffer_khr buffer = recording->buffer;
    lock_acquire(&lock);
    cl_uint place = buffer->count;
    bool fits = !buffer->finalized && make_room(buffer);
    if (fits) {
        buffer->commands[place] = command;
        buffer->count = place + 1;
    }
    lock_release(&lock);
    if (!fits) {
        command_release(command.command);
        return buffer->finalized ? check_recordable(buffer) : icd_no_memory();
    }
    if (index)
        *index = place;
    if (recording->sync_point)
        *recording->sync_point = place + 1;
    return CL_SUCCESS;
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr buffer)
{
    if (!buffer->finalized)
        return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    return buffer->incomplete_count ? CL_COMMAND_BUFFER_STATE_FINALIZED_KHR
                                    : CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR;
}

static cl_int check_replay(cl_command_buffer_khr buffer, cl_uint num_queues,
                           const cl_command_queue *queues)
{
    if (!icd_is(buffer, ICD_COMMAND_BUFFER))
        return icd_invalid(buffer, ICD_COMMAND_BUFFER);
    if (state_of(buffer) != CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR)
        return icd_error(CL_INVALID_OPERATION,
                         "the command buffer is not finalized, or a kernel lacks an argument");
    if (num_queues != (queues != NULL))
        return icd_error(CL_INVALID_VALUE, "queues must be NULL or hold one queue");
    if (!queues)
        return CL_SUCCESS;
    if (!icd_is(*queues, ICD_QUEUE))
        return icd_invalid(*queues, ICD_QUEUE);
    if ((*queues)->context != buffer->queue->context)
        return icd_error(CL_INVALID_CONTEXT, "the queue is of another context");
    if ((*queues)->device != buffer->queue->device)
        return icd_error(CL_INVALID_DEVICE, "the queue is of another device");
    return CL_SUCCESS;
}

// The copies, between a command that opens the batch and one that closes it.
static bool clone_all(cl_command_buffer_khr buffer, struct command **batch)
{
    cl_uint size = buffer->count + 2;
    for (cl_uint i = 0; i < size; i++) {
        batch[i] = i == 0 || i == size - 1 ? command_create_empty("command buffer", 0)
                                           : command_clone(buffer->commands[i - 1].command);
        if (batch[i])
            continue;
        while (i > 0)
            command_release(batch[--i]);
        return false;
    }
    return true;
}

cl_int clEnqueueCommandBufferKHR(cl_uint num_queues, cl_command_queue *queues,
                                 cl_command_buffer_khr buffer, cl_uint num_events_in_wait_list,
                                 const cl_event *wait_list, cl_event *event)
{
    cl_int code = check_replay(buffer, num_queues, queues);
    if (code != CL_SUCCESS)
        return code;
    struct enqueue enqueue = {queues ? *queues : buffer->queue,
                              CL_COMMAND_COMMAND_BUFFER_KHR,
                              num_events_in_wait_list,
                              wait_list,
                              event,
                              false};
    code = enqueue_check(&enqueue);
    if (code != CL_SUCCESS)
        return code;
    struct command **batch =
        (struct command **)malloc((buffer->count + (size_t)2) * sizeof(struct command *));
    code = batch && clone_all(buffer, batch)
               ? enqueue_submit_batch(&enqueue, batch, buffer->count + 2)
               : icd_no_memory();
    free((void *)batch);
    return code;
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer,
                                 cl_command_buffer_info_khr param_name, size_t param_value_size,
                                 void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(buffer, ICD_COMMAND_BUFFER))
        return icd_invalid(buffer, ICD_COMMAND_BUFFER);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR:
        return icd_info_pointer(info, buffer->queue);
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR:
        return icd_info_uint(info, 1);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR:
        return icd_info_uint(info, icd_reference_count(buffer));
    case CL_COMMAND_BUFFER_STATE_KHR:
        return icd_info_uint(info, state_of(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return icd_info_bytes(info, buffer->properties.list, buffer->properties.size);
    case CL_COMMAND_BUFFER_CONTEXT_KHR:
        return icd_info_pointer(info, buffer->queue->context);
    default:
        return icd_info_unknown("command buffer", param_name);
    }
}
