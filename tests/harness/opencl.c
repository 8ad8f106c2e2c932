#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

static void require(cl_int code, const char *call)
{
    if (code != CL_SUCCESS)
        harness_abandon("%s gave %s (%d)", call, harness_code_name(code), code);
}

cl_platform_id harness_platform(void)
{
    static cl_platform_id checked;
    if (checked)
        return checked;
    cl_platform_id platform;
    char name[256];
    require(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    require(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL),
            "clGetPlatformInfo");
    if (strcmp(name, "Weft") != 0 && !getenv("HARNESS_PEER"))
        harness_abandon("the loader chose %s, not Weft", name);
    checked = platform;
    return checked;
}

cl_device_id harness_device(void)
{
    static cl_device_id device;
    if (!device)
        require(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_ALL, 1, &device, NULL),
                "clGetDeviceIDs");
    return device;
}

cl_context harness_context(void)
{
    static cl_context context;
    if (!context) {
        cl_device_id device = harness_device();
        cl_int code;
        context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
        require(code, "clCreateContext");
    }
    return context;
}

cl_command_queue harness_new_queue(cl_command_queue_properties properties)
{
    cl_int code;
    cl_command_queue queue =
        clCreateCommandQueue(harness_context(), harness_device(), properties, &code);
    require(code, "clCreateCommandQueue");
    return queue;
}

cl_command_queue harness_queue(void)
{
    static cl_command_queue queue;
    if (!queue)
        queue = harness_new_queue(0);
    return queue;
}

char *harness_build_log(cl_program program)
{
    size_t size;
    require(clGetProgramBuildInfo(program, harness_device(), CL_PROGRAM_BUILD_LOG, 0, NULL, &size),
            "clGetProgramBuildInfo");
    char *log = calloc(size + 1, 1);
    require(clGetProgramBuildInfo(program, harness_device(), CL_PROGRAM_BUILD_LOG, size, log, NULL),
            "clGetProgramBuildInfo");
    return log;
}

cl_program harness_program(const char *source, const char *options)
{
    cl_int code;
    cl_program program = clCreateProgramWithSource(harness_context(), 1, &source, NULL, &code);
    require(code, "clCreateProgramWithSource");
    code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    if (code != CL_SUCCESS)
        harness_abandon("clBuildProgram gave %s:\n%s", harness_code_name(code),
                        harness_build_log(program));
    return program;
}

cl_kernel harness_kernel(const char *source, const char *name, const char *options)
{
    cl_program program = harness_program(source, options);
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    clReleaseProgram(program);
    require(code, "clCreateKernel");
    return kernel;
}

cl_mem harness_buffer(size_t size, const void *contents)
{
    cl_context context = harness_context();
    void *zeros = contents ? NULL : calloc(size, 1);
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size,
                                   contents ? (void *)contents : zeros, &code);
    free(zeros);
    require(code, "clCreateBuffer");
    return buffer;
}

void harness_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    require(clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
}

void harness_run(cl_kernel kernel, size_t global, size_t local)
{
    cl_event event;
    require(clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &global, local ? &local : NULL,
                                   0, NULL, &event),
            "clEnqueueNDRangeKernel");
    cl_int code = clWaitForEvents(1, &event);
    clReleaseEvent(event);
    require(code, "clWaitForEvents");
}

void harness_read(cl_mem buffer, size_t size, void *destination)
{
    require(
        clEnqueueReadBuffer(harness_queue(), buffer, CL_TRUE, 0, size, destination, 0, NULL, NULL),
        "clEnqueueReadBuffer");
}
