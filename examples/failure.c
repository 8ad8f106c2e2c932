// A kernel follows a null pointer. The program learns why its read failed, and tries again.
#include "setup.h"

#include <string.h>

static const char *source = "kernel void twice(global int *out, global const int *in)\n"
                            "{ out[get_global_id(0)] = 2 * in[get_global_id(0)]; }";

int main(void)
{
    struct setup setup = setup_open();
    int values[4] = {1, 2, 3, 4};
    size_t count = 4;
    cl_mem in = clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_mem out = clCreateBuffer(setup.context, 0, sizeof values, NULL, NULL);

    cl_kernel kernel = setup_kernel(setup, source, "twice", out, NULL);
    clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    cl_int code =
        clEnqueueReadBuffer(setup.queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    EXPECT(code == CL_OUT_OF_RESOURCES);

    cl_failure_weft failure;
    char culprit[64];
    cl_int argument;
    EXTENSION(setup, clGetMemObjectFailureWEFT)(out, 0, sizeof values, &failure);
    clGetFailureInfoWEFT_fn describe = EXTENSION(setup, clGetFailureInfoWEFT);
    EXPECT(describe(failure, CL_FAILURE_COMMAND_WEFT, sizeof culprit, culprit, NULL) == CL_SUCCESS);
    EXPECT(describe(failure, CL_FAILURE_ARGUMENT_WEFT, sizeof argument, &argument, NULL) ==
           CL_SUCCESS);
    EXTENSION(setup, clReleaseFailureWEFT)(failure);
    printf("The read failed because of argument %d of kernel %s.\n", argument, culprit);
    EXPECT(argument == 1 && !strcmp(culprit, "twice"));

    // The kernel only writes `out`, so a launch that completes heals it.
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &in);
    clEnqueueNDRangeKernel(setup.queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    code = clEnqueueReadBuffer(setup.queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    EXPECT(code == CL_SUCCESS && values[3] == 8);
    printf("The retry gave %d %d %d %d.\n", values[0], values[1], values[2], values[3]);

    clReleaseKernel(kernel);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    setup_close(setup);
    return 0;
}
