#include "icd/queue.h"

#include "backend/check/command_races.h"
#include "backend/queue/scheduler.h"
#include "icd/info.h"
#include "support/settings.h"

#include <stdlib.h>
#include <string.h>

#define HOST_PROPERTIES (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)
#define DEVICE_PROPERTIES (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

static void report(struct stream *stream, const struct failure *failure)
{
    context_report(CONTAINER_OF(stream, struct _cl_command_queue, stream)->context,
                   failure->message);
}

static void destroy_when_empty(struct stream *stream)
{
    cl_command_queue queue = CONTAINER_OF(stream, struct _cl_command_queue, stream);
    if (settings_check())
        command_races_forget_stream(stream);
    stream_dispose(stream);
    icd_drop(queue->device);
    icd_drop(queue->context);
    free(queue);
}

static void destroy(void *handle)
{
    stream_close(&((cl_command_queue)handle)->stream);
}

static cl_int check_bits(cl_command_queue_properties properties)
{
    bool on_device = properties & CL_QUEUE_ON_DEVICE;
    if ((properties & ~(cl_command_queue_properties)(HOST_PROPERTIES | DEVICE_PROPERTIES)) ||
        (on_device ? !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
                   : properties & CL_QUEUE_ON_DEVICE_DEFAULT))
        return icd_error(CL_INVALID_VALUE, "queue properties 0x%lx are not valid", properties);
    if (on_device)
        return icd_error(CL_INVALID_QUEUE_PROPERTIES, "Weft has no queues on the device");
    return CL_SUCCESS;
}

static cl_int read_properties(const cl_queue_properties *list,
                              cl_command_queue_properties *properties, size_t *size)
{
    size_t count = 0;
    bool has_bits = false;
    bool has_size = false;
    for (; list && list[count]; count += 2) {
        bool *seen = list[count] == CL_QUEUE_PROPERTIES ? &has_bits : &has_size;
        if (*seen || (list[count] != CL_QUEUE_PROPERTIES && list[count] != CL_QUEUE_SIZE))
            return icd_error(CL_INVALID_VALUE, "queue property 0x%lx is unknown or given twice",
                             list[count]);
        *seen = true;
        if (list[count] == CL_QUEUE_PROPERTIES)
            *properties = list[count + 1];
    }
    *size = list ? (count + 1) * sizeof *list : 0;
    cl_int code = check_bits(*properties);
    if (code == CL_SUCCESS && has_size)
        return icd_error(CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for queues on the device");
    return code;
}

static void apply_properties(cl_command_queue queue, cl_command_queue_properties properties)
{
    queue->properties = properties;
    queue->stream.in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue->stream.timed = properties & CL_QUEUE_PROFILING_ENABLE;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties properties,
                               const cl_queue_properties *list, cl_int *errcode_ret)
{
    static const struct stream_hooks hooks = {report, destroy_when_empty};
    if (!icd_is(context, ICD_CONTEXT))
        return icd_null(errcode_ret, icd_invalid(context, ICD_CONTEXT));
    if (!context_has_device(context, device))
        return icd_null(errcode_ret,
                        icd_error(CL_INVALID_DEVICE, "device is not a device of the context"));
    size_t list_size = 0;
    cl_int code = read_properties(list, &properties, &list_size);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);

    cl_command_queue queue = calloc(1, sizeof *queue);
    if (!queue || !stream_init(&queue->stream, &context->streams, &hooks, device->workers)) {
        free(queue);
        return icd_null(errcode_ret, icd_no_memory());
    }
    icd_object_init(&queue->object, ICD_QUEUE, destroy);
    queue->context = icd_hold(context);
    queue->device = icd_hold(device);
    if (list)
        memcpy(queue->property_list, list, list_size);
    queue->property_list_size = list_size;
    apply_properties(queue, properties);
    return icd_return(errcode_ret, CL_SUCCESS, queue);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    return create(context, device, 0, properties, errcode_ret);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    return create(context, device, properties, NULL, errcode_ret);
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    return icd_retain(queue, ICD_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    scheduler_flush();
    return icd_release(queue, ICD_QUEUE);
}

cl_int clFlush(cl_command_queue queue)
{
    if (!icd_is(queue, ICD_QUEUE))
        return icd_invalid(queue, ICD_QUEUE);
    scheduler_flush();
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    if (!icd_is(queue, ICD_QUEUE))
        return icd_invalid(queue, ICD_QUEUE);
    // A callback may release the queue meanwhile.
    icd_hold(queue);
    uint64_t now = settings_check() ? command_races_now() : 0;
    bool finished = stream_finish(&queue->stream);
    if (now)
        command_races_learn_stream(&queue->stream, now);
    icd_drop(queue);
    if (!finished)
        return icd_error(CL_OUT_OF_RESOURCES, "the queue's work stayed in the parent process");
    return CL_SUCCESS;
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old_properties)
{
    cl_int code = clFinish(queue);
    if (code == CL_SUCCESS)
        code = check_bits(properties);
    if (code != CL_SUCCESS)
        return code;
    if (old_properties)
        *old_properties = queue->properties;
    apply_properties(queue,
                     enable ? queue->properties | properties : queue->properties & ~properties);
    return CL_SUCCESS;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info param_name,
                             size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    if (!icd_is(queue, ICD_QUEUE))
        return icd_invalid(queue, ICD_QUEUE);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_QUEUE_CONTEXT:
        return icd_info_pointer(info, queue->context);
    case CL_QUEUE_DEVICE:
        return icd_info_pointer(info, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(queue));
    case CL_QUEUE_PROPERTIES:
        return icd_info_ulong(info, queue->properties);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return icd_info_bytes(info, queue->property_list, queue->property_list_size);
    case CL_QUEUE_DEVICE_DEFAULT:
        return icd_info_pointer(info, NULL);
    case CL_QUEUE_SIZE:
        return icd_error(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
    default:
        return icd_info_unknown("command queue", param_name);
    }
}
