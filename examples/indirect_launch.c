// One kernel lists the multiples of 7, and a second runs once for each. The host never sees how
// many.
#include "setup.h"

static const char *source =
    "kernel void collect(global uint *count, global uint *list)\n"
    "{ uint n = get_global_id(0); if (n % 7 == 0) list[atomic_inc(count)] = n; }\n"
    "kernel void add_up(global uint *sum, global const uint *list)\n"
    "{ atomic_add(sum, list[get_global_id(0)]); }\n";

int main(void)
{
    struct setup setup = setup_open();
    size_t numbers = 1000, group_size = 1;
    cl_uint total = 0;
    cl_mem count = clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, NULL);
    cl_mem sum = clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, sizeof total, &total, NULL);
    cl_mem list = clCreateBuffer(setup.context, 0, numbers * sizeof(cl_uint), NULL, NULL);
    cl_kernel collect = setup_kernel(setup, source, "collect", count, list);
    cl_kernel add_up = setup_kernel(setup, source, "add_up", sum, list);

    clEnqueueNDRangeKernelIndirectWEFT_fn launch_indirectly =
        EXTENSION(setup, clEnqueueNDRangeKernelIndirectWEFT);
    clEnqueueNDRangeKernel(setup.queue, collect, 1, NULL, &numbers, NULL, 0, NULL, NULL);
    launch_indirectly(setup.queue, add_up, 1, NULL, &group_size, count, 0, 0, NULL, NULL);
    clEnqueueReadBuffer(setup.queue, sum, CL_TRUE, 0, sizeof total, &total, 0, NULL, NULL);
    printf("The multiples of 7 below %zu add up to %u.\n", numbers, total);
    EXPECT(total == 7 * 142 * 143 / 2);

    clReleaseKernel(collect);
    clReleaseKernel(add_up);
    clReleaseMemObject(count);
    clReleaseMemObject(sum);
    clReleaseMemObject(list);
    setup_close(setup);
    return 0;
}
