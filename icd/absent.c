// Optional features that Weft lacks, answered as OpenCL 3.0 prescribes.
#include "icd/absent.h"

#include "icd/object.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

cl_int absent_code(void)
{
    return icd_error(CL_INVALID_OPERATION, "the call belongs to an extension that Weft lacks");
}

void *absent_object_3(uintptr_t first, uintptr_t second, cl_int *errcode_ret)
{
    return icd_null(errcode_ret, absent_code());
}

void *absent_object_4(uintptr_t first, uintptr_t second, uintptr_t third, cl_int *errcode_ret)
{
    return icd_null(errcode_ret, absent_code());
}

void *absent_object_5(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                      cl_int *errcode_ret)
{
    return icd_null(errcode_ret, absent_code());
}

void *absent_object_6(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth,
                      uintptr_t fifth, cl_int *errcode_ret)
{
    return icd_null(errcode_ret, absent_code());
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size,
                    cl_uint max_packets, const cl_pipe_properties *properties, cl_int *errcode_ret)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_null(errcode_ret, icd_invalid(context, ICD_CONTEXT));
    return icd_null(errcode_ret, icd_error(CL_INVALID_OPERATION, "Weft has no pipes"));
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size,
                     void *param_value, size_t *param_value_size_ret)
{
    return icd_error(CL_INVALID_MEM_OBJECT, "%p is not a pipe, since Weft has none", (void *)pipe);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue queue)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    return icd_error(CL_INVALID_OPERATION, "Weft has no queues on the device");
}

// NOLINTEND(misc-unused-parameters)
