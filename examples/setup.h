// What the examples of Weft's extensions share: a queue, kernels, and checks that end the program.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_weft.h>
#include <stdio.h>
#include <stdlib.h>

struct setup {
    cl_platform_id platform;
    cl_context context;
    cl_command_queue queue;
};

#define EXPECT(condition) expect((condition), #condition)
#define EXTENSION(setup, name) ((name##_fn)find_extension((setup).platform, #name))

static inline void expect(int holds, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "expected %s\n", text);
    exit(1);
}

static inline void *find_extension(cl_platform_id platform, const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    expect(function != NULL, name);
    return function;
}

static inline struct setup setup_open(void)
{
    struct setup setup;
    cl_device_id device;
    EXPECT(clGetPlatformIDs(1, &setup.platform, NULL) == CL_SUCCESS);
    EXPECT(clGetDeviceIDs(setup.platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    setup.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    setup.queue = clCreateCommandQueueWithProperties(setup.context, device, NULL, NULL);
    EXPECT(setup.queue != NULL);
    return setup;
}

static inline void setup_close(struct setup setup)
{
    clReleaseCommandQueue(setup.queue);
    clReleaseContext(setup.context);
}

// Builds `source`, and binds two buffers to its kernel `name`.
static inline cl_kernel setup_kernel(struct setup setup, const char *source, const char *name,
                                     cl_mem first, cl_mem second)
{
    cl_program program = clCreateProgramWithSource(setup.context, 1, &source, NULL, NULL);
    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clReleaseProgram(program);
    EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), &first) == CL_SUCCESS);
    EXPECT(clSetKernelArg(kernel, 1, sizeof(cl_mem), &second) == CL_SUCCESS);
    return kernel;
}
