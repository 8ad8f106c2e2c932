#include "icd/context.h"

#include "backend/queue/callbacks.h"
#include "icd/info.h"
#include "support/log.h"

#include <stdlib.h>
#include <string.h>

bool context_has_device(cl_context context, cl_device_id device)
{
    for (cl_uint i = 0; i < context->device_count; i++) {
        if (context->devices[i] == device)
            return true;
    }
    return false;
}

void context_report(cl_context context, const char *message)
{
    if (!context->notify) {
        log_failure("%s", message);
        return;
    }
    log_note("%s", message);
    context->notify(message, NULL, 0, context->notify_data);
}

static cl_int check_property(cl_context_properties name, cl_context_properties value)
{
    if (name == CL_CONTEXT_PLATFORM && value != (cl_context_properties)platform_get())
        return icd_error(CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not Weft's platform");
    if (name == CL_CONTEXT_INTEROP_USER_SYNC && value != CL_TRUE && value != CL_FALSE)
        return icd_error(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is not a cl_bool");
    if (name != CL_CONTEXT_PLATFORM && name != CL_CONTEXT_INTEROP_USER_SYNC)
        return icd_error(CL_INVALID_PROPERTY, "0x%lx is not a context property", name);
    return CL_SUCCESS;
}

static cl_int check_properties(const cl_context_properties *properties, size_t *size)
{
    size_t count = 0;
    for (; properties && properties[count]; count += 2) {
        for (size_t i = 0; i < count; i += 2) {
            if (properties[i] == properties[count])
                return icd_error(CL_INVALID_PROPERTY, "property 0x%lx is given twice",
                                 properties[i]);
        }
        cl_int code = check_property(properties[count], properties[count + 1]);
        if (code != CL_SUCCESS)
            return code;
    }
    *size = properties ? (count + 1) * sizeof *properties : 0;
    return CL_SUCCESS;
}

static cl_int check_devices(cl_uint count, const cl_device_id *devices)
{
    if (!devices || !count)
        return icd_error(CL_INVALID_VALUE, "the list of devices is empty");
    for (cl_uint i = 0; i < count; i++) {
        if (!icd_is(devices[i], ICD_DEVICE))
            return icd_invalid(devices[i], ICD_DEVICE);
    }
    return CL_SUCCESS;
}

static void notify_and_free(void *handle)
{
    cl_context context = handle;
    void *user_data;
    for (icd_destructor_function *notify;
         (notify = icd_destructors_take(&context->destructors, &user_data));)
        ((void (*)(cl_context, void *))notify)(context, user_data);
    for (cl_uint i = 0; i < context->device_count; i++)
        icd_drop(context->devices[i]);
    free(context);
}

static void destroy(void *handle)
{
    if (((cl_context)handle)->destructors)
        callbacks_destroy(notify_and_free, handle);
    else
        notify_and_free(handle);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices, context_notify_function *pfn_notify,
                           void *user_data, cl_int *errcode_ret)
{
    size_t properties_size = 0;
    cl_int code = check_properties(properties, &properties_size);
    if (code == CL_SUCCESS && user_data && !pfn_notify)
        code = icd_error(CL_INVALID_VALUE, "user_data is given without pfn_notify");
    if (code == CL_SUCCESS)
        code = check_devices(num_devices, devices);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);

    cl_context context =
        calloc(1, sizeof *context + num_devices * sizeof(cl_device_id) + properties_size);
    if (!context)
        return icd_null(errcode_ret, icd_no_memory());
    icd_object_init(&context->object, ICD_CONTEXT, destroy);
    context->devices = (cl_device_id *)(context + 1);
    for (cl_uint i = 0; i < num_devices; i++) {
        if (!context_has_device(context, devices[i]))
            context->devices[context->device_count++] = icd_hold(devices[i]);
    }
    if (properties)
        context->properties =
            memcpy((void *)(context->devices + num_devices), properties, properties_size);
    context->properties_size = properties_size;
    stream_family_init(&context->streams);
    context->allocation_owner = allocation_new_owner();
    context->notify = pfn_notify;
    context->notify_data = user_data;
    machine_hold_cpus();
    return icd_return(errcode_ret, CL_SUCCESS, context);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type, context_notify_function *pfn_notify,
                                   void *user_data, cl_int *errcode_ret)
{
    size_t properties_size;
    cl_int code = check_properties(properties, &properties_size);
    if (code == CL_SUCCESS && user_data && !pfn_notify)
        code = icd_error(CL_INVALID_VALUE, "user_data is given without pfn_notify");
    if (code == CL_SUCCESS)
        code = device_match_type(device_type);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    cl_device_id device = device_root();
    return clCreateContext(properties, 1, &device, pfn_notify, user_data, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
    return icd_retain(context, ICD_CONTEXT);
}

cl_int clReleaseContext(cl_context context)
{
    return icd_release(context, ICD_CONTEXT);
}

cl_int clSetContextDestructorCallback(cl_context context, void (*pfn_notify)(cl_context, void *),
                                      void *user_data)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    return icd_destructors_add(&context->destructors, (icd_destructor_function *)pfn_notify,
                               user_data);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(context));
    case CL_CONTEXT_NUM_DEVICES:
        return icd_info_uint(info, context->device_count);
    case CL_CONTEXT_DEVICES:
        return icd_info_bytes(info, (void *)context->devices,
                              context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return icd_info_bytes(info, context->properties, context->properties_size);
    default:
        return icd_info_unknown("context", param_name);
    }
}
