// The one way from the API into a stream, and the commands that only order others.
#include "backend/check/watch.h"
#include "backend/queue/event.h"
#include "icd/event.h"
#include "support/settings.h"

#include <stdlib.h>

#define SHORT_WAIT_LIST 16

cl_int enqueue_check(const struct enqueue *enqueue)
{
    if (!icd_is(enqueue->queue, ICD_QUEUE))
        return icd_invalid(enqueue->queue, ICD_QUEUE);
    if (!enqueue->wait_list != !enqueue->wait_count)
        return icd_error(CL_INVALID_EVENT_WAIT_LIST, "event_wait_list is %p, with %u events",
                         (const void *)enqueue->wait_list, enqueue->wait_count);
    for (cl_uint i = 0; i < enqueue->wait_count; i++) {
        cl_event event = enqueue->wait_list[i];
        if (!icd_is(event, ICD_EVENT))
            return icd_error(CL_INVALID_EVENT_WAIT_LIST, "event_wait_list[%u] is not an event", i);
        if (event->context != enqueue->queue->context)
            return icd_error(CL_INVALID_CONTEXT, "event_wait_list[%u] is of another context", i);
    }
    return CL_SUCCESS;
}

static unsigned options_of(const struct enqueue *enqueue)
{
    bool orders = enqueue->type == CL_COMMAND_MARKER || enqueue->type == CL_COMMAND_BARRIER;
    return (orders && !enqueue->wait_count ? STREAM_AWAITS_ALL : 0) |
           (enqueue->type == CL_COMMAND_BARRIER ? STREAM_BARRIER : 0) |
           (enqueue->blocking ? STREAM_BLOCKING : 0);
}

static enum command_role role_of(const struct enqueue *enqueue)
{
    switch (enqueue->type) {
    case CL_COMMAND_MAP_BUFFER:
    case CL_COMMAND_MAP_IMAGE:
        return COMMAND_ROLE_MAP;
    case CL_COMMAND_UNMAP_MEM_OBJECT:
        return COMMAND_ROLE_UNMAP;
    case CL_COMMAND_NATIVE_KERNEL:
    case CL_COMMAND_SVM_FREE:
        return COMMAND_ROLE_CALLS_HOST;
    default:
        return COMMAND_ROLE_PLAIN;
    }
}

static bool submit(const struct enqueue *enqueue, struct command *const *commands, uint32_t count)
{
    struct command *short_list[SHORT_WAIT_LIST];
    cl_uint wait_count = enqueue->wait_count;
    struct command **list = wait_count <= SHORT_WAIT_LIST
                                ? short_list
                                : (struct command **)malloc(wait_count * sizeof(struct command *));
    if (!list)
        return false;
    for (cl_uint i = 0; i < wait_count; i++)
        list[i] = enqueue->wait_list[i]->command;
    struct stream_order order = {list, wait_count, options_of(enqueue)};
    struct stream *stream = &enqueue->queue->stream;
    bool submitted =
        (!watch_is_wanted() || watch_commands(stream, commands, count, &order, role_of(enqueue))) &&
        stream_submit(stream, commands, count, &order);
    if (list != short_list)
        free((void *)list);
    return submitted;
}

static cl_int await(struct command *command)
{
    event_wait(command);
    if (settings_check())
        command_races_learn(command);
    cl_int status = command_status(command);
    if (status == COMMAND_COMPLETE)
        return CL_SUCCESS;
    const struct failure *failure = command->failure;
    if (!failure)
        return icd_error(status, "the command was cancelled through its wait list");
    return icd_error(status, "the command failed, because %s", failure->message);
}

static cl_int refuse(struct command **commands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        command_release(commands[i]);
    return icd_error(CL_OUT_OF_HOST_MEMORY, "there is no memory for the command, or it would wait "
                                            "for work that a fork left in the parent process");
}

cl_int enqueue_submit_batch(const struct enqueue *enqueue, struct command **commands,
                            uint32_t count)
{
    struct command *last = commands[count - 1];
    cl_event event = enqueue->event ? event_create(enqueue->queue, enqueue->type, last) : NULL;
    if (enqueue->event && !event)
        return refuse(commands, count);
    if (event && count > 1) {
        event->first_command = commands[0];
        counted_retain(&commands[0]->counted);
    }
    struct command *awaited = enqueue->blocking ? last : NULL;
    if (awaited)
        counted_retain(&awaited->counted);

    cl_int code = submit(enqueue, commands, count) ? CL_SUCCESS : refuse(commands, count);
    if (awaited && code == CL_SUCCESS)
        code = await(awaited);
    command_release(awaited);
    if (event && code == CL_SUCCESS)
        *enqueue->event = event;
    else if (event)
        clReleaseEvent(event);
    return code;
}

cl_int enqueue_submit(const struct enqueue *enqueue, struct command *command)
{
    if (!command)
        return icd_no_memory();
    if (!enqueue->queue->recorded)
        return enqueue_submit_batch(enqueue, &command, 1);
    *enqueue->queue->recorded = command;
    return CL_SUCCESS;
}

static cl_int enqueue_empty(const struct enqueue *enqueue, const char *name)
{
    cl_int code = enqueue_check(enqueue);
    return code != CL_SUCCESS ? code : enqueue_submit(enqueue, command_create_empty(name, 0));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint num_events_in_wait_list,
                                   const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {queue, CL_COMMAND_MARKER, num_events_in_wait_list, wait_list, event,
                              false};
    return enqueue_empty(&enqueue, "marker");
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint num_events_in_wait_list,
                                    const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {queue, CL_COMMAND_BARRIER, num_events_in_wait_list, wait_list, event,
                              false};
    return enqueue_empty(&enqueue, "barrier");
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    if (icd_is(queue, ICD_QUEUE) && !event)
        return icd_error(CL_INVALID_VALUE, "event is NULL");
    return clEnqueueMarkerWithWaitList(queue, 0, NULL, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint num_events,
                              const cl_event *event_list)
{
    cl_int code = icd_check(queue, ICD_QUEUE);
    if (code == CL_SUCCESS)
        code = event_check_list(num_events, event_list);
    return code != CL_SUCCESS ? code
                              : clEnqueueBarrierWithWaitList(queue, num_events, event_list, NULL);
}
