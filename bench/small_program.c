// The least that an OpenCL program does. Prints the seconds from source to first result, and the
// process's peak memory in bytes.
#include "bench/meters.h"

#include <CL/cl.h>
#include <stdio.h>

enum { COUNT = 1024 };

int main(void)
{
    const char *source =
        "kernel void square(global int *out) { int i = get_global_id(0); out[i] = i * i; }";
    static int squares[COUNT];
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof squares, NULL, NULL);

    double start = now();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "square", NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL);
    double seconds = now() - start;

    for (int i = 0; i < COUNT; i++) {
        if (squares[i] != i * i) {
            fprintf(stderr, "small_program: element %d is %d\n", i, squares[i]);
            return 1;
        }
    }
    printf("%g %ld\n", seconds, peak_memory());
    return 0;
}
