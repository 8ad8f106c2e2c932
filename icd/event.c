#include "icd/event.h"

#include "backend/check/command_races.h"
#include "backend/queue/event.h"
#include "backend/queue/scheduler.h"
#include "icd/info.h"
#include "support/settings.h"

#include <stdlib.h>

static void destroy(void *handle)
{
    cl_event event = handle;
    command_release(event->command);
    command_release(event->first_command);
    if (event->queue)
        icd_drop(event->queue);
    else
        icd_drop(event->context);
    free(event);
}

cl_event event_create(cl_command_queue queue, cl_command_type type, struct command *command)
{
    cl_event event = malloc(sizeof *event);
    if (!event)
        return NULL;
    *event = (struct _cl_event){.context = queue ? queue->context : NULL,
                                .queue = icd_hold(queue),
                                .type = type,
                                .profiled = queue && queue->stream.timed,
                                .command = command};
    icd_object_init(&event->object, ICD_EVENT, destroy);
    counted_retain(&command->counted);
    return event;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_null(errcode_ret, icd_invalid(context, ICD_CONTEXT));
    struct command *command = event_create_user();
    cl_event event = command ? event_create(NULL, CL_COMMAND_USER, command) : NULL;
    command_release(command);
    if (!event)
        return icd_null(errcode_ret, icd_no_memory());
    event->context = icd_hold(context);
    return icd_return(errcode_ret, CL_SUCCESS, event);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!icd_is(event, ICD_EVENT) || event->queue)
        return icd_error(CL_INVALID_EVENT, "%p is not a user event", (void *)event);
    if (status > CL_COMPLETE)
        return icd_error(CL_INVALID_VALUE, "status %d is neither CL_COMPLETE nor an error", status);
    // Another thread may see the status and release the event before this call returns.
    struct command *command = event->command;
    counted_retain(&command->counted);
    if (settings_check() && command_status(command) > COMMAND_COMPLETE)
        command_races_set_event(command);
    bool was_pending = event_set_user(command, status);
    command_release(command);
    if (!was_pending)
        return icd_error(CL_INVALID_OPERATION, "the user event's status was set before");
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    return icd_retain(event, ICD_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    if (!icd_is(event, ICD_EVENT) || event->queue)
        return icd_release(event, ICD_EVENT);
    icd_hold(event);
    cl_int code = icd_release(event, ICD_EVENT);
    if (icd_reference_count(event) == 0)
        event_abandon_user(event->command);
    icd_drop(event);
    return code;
}

cl_int event_check_list(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return icd_error(CL_INVALID_VALUE, "the list of events is empty");
    for (cl_uint i = 0; i < count; i++) {
        if (!icd_is(events[i], ICD_EVENT))
            return icd_invalid(events[i], ICD_EVENT);
        if (events[i]->context != events[0]->context)
            return icd_error(CL_INVALID_CONTEXT, "events 0 and %u have different contexts", i);
    }
    return CL_SUCCESS;
}

// What the application enqueues once it has seen a command end is ordered after that command.
static int show_status(const struct command *command, int status)
{
    if (status <= COMMAND_COMPLETE && settings_check())
        command_races_learn(command);
    return status;
}

static cl_int wait_for(cl_event event, cl_uint index)
{
    struct command *command = event->command;
    if (!event_wait(command))
        return icd_error(CL_OUT_OF_RESOURCES, "event %u stayed in the parent process", index);
    if (show_status(command, command_status(command)) == COMMAND_COMPLETE)
        return CL_SUCCESS;
    const struct failure *failure = command->failure;
    return icd_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event %u %s%s", index,
                     failure ? "failed, because " : "was cancelled",
                     failure ? failure->message : "");
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    cl_int code = event_check_list(num_events, event_list);
    if (code != CL_SUCCESS)
        return code;
    for (cl_uint i = 0; i < num_events; i++) {
        cl_event event = icd_hold(event_list[i]);
        cl_int result = wait_for(event, i);
        icd_drop(event);
        if (code == CL_SUCCESS)
            code = result;
    }
    return code;
}

struct notification {
    struct command_callback callback;
    cl_event event;
    void (*function)(cl_event event, cl_int status, void *user_data);
    void *user_data;
};

static void notify(struct callback *callback)
{
    struct notification *notification =
        CONTAINER_OF(callback, struct notification, callback.callback);
    notification->function(notification->event,
                           show_status(notification->event->command, notification->callback.status),
                           notification->user_data);
    icd_drop(notification->event);
    free(notification);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type,
                          void (*pfn_notify)(cl_event, cl_int, void *), void *user_data)
{
    if (!icd_is(event, ICD_EVENT))
        return icd_invalid(event, ICD_EVENT);
    if (!pfn_notify)
        return icd_error(CL_INVALID_VALUE, "pfn_notify is NULL");
    if (command_exec_callback_type != CL_SUBMITTED && command_exec_callback_type != CL_RUNNING &&
        command_exec_callback_type != CL_COMPLETE)
        return icd_error(CL_INVALID_VALUE, "status %d can have no callback",
                         command_exec_callback_type);
    struct notification *notification = malloc(sizeof *notification);
    if (!notification)
        return icd_no_memory();
    *notification =
        (struct notification){{.callback.run = notify, .trigger = command_exec_callback_type},
                              icd_hold(event),
                              pfn_notify,
                              user_data};
    event_add_callback(event->command, &notification->callback);
    return CL_SUCCESS;
}

// Applications poll without a flush.
static int polled_status(cl_event event)
{
    if (command_status(event->command) > COMMAND_RUNNING)
        scheduler_flush();
    return show_status(event->command, command_status(event->command));
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(event, ICD_EVENT))
        return icd_invalid(event, ICD_EVENT);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_EVENT_COMMAND_QUEUE:
        return icd_info_pointer(info, event->queue);
    case CL_EVENT_CONTEXT:
        return icd_info_pointer(info, event->context);
    case CL_EVENT_COMMAND_TYPE:
        return icd_info_uint(info, event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS:
        return icd_info_uint(info, (cl_uint)polled_status(event));
    case CL_EVENT_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(event));
    default:
        return icd_info_unknown("event", param_name);
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name,
                               size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    if (!icd_is(event, ICD_EVENT))
        return icd_invalid(event, ICD_EVENT);
    if (!event->profiled)
        return icd_error(CL_PROFILING_INFO_NOT_AVAILABLE,
                         "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    if (param_name < CL_PROFILING_COMMAND_QUEUED || param_name > CL_PROFILING_COMMAND_COMPLETE)
        return icd_info_unknown("profiling", param_name);
    int status = polled_status(event);
    if (status != COMMAND_COMPLETE)
        return icd_error(CL_PROFILING_INFO_NOT_AVAILABLE, "the event has status %d", status);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    if (param_name >= CL_PROFILING_COMMAND_END)
        return icd_info_ulong(info, event->command->times[COMMAND_TIME_ENDED]);
    const struct command *first = event->first_command ? event->first_command : event->command;
    return icd_info_ulong(info, first->times[param_name - CL_PROFILING_COMMAND_QUEUED]);
}
