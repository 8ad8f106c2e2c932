// What is written once for each architecture, or differs between instruction sets.
#include "tests/harness/harness.h"

#include <stdlib.h>

#if defined(__x86_64__)
#define LEAST_SET "sse4.2"
#else
#define LEAST_SET "armv8.0"
#endif

CHILD_TEST(device_names_the_setting)
{
    char name[256] = "";
    CHECK_CL(clGetDeviceInfo(harness_device(), CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK_CONTAINS(name, getenv("WEFT_ISA"));
}

// Under tools/test-on, this shows that the other tests run on the set that it was given.
TEST(the_chosen_set_is_used)
{
    const char *least[] = {"WEFT_ISA=" LEAST_SET, NULL};
    harness_check_child("device_names_the_setting", getenv("WEFT_ISA") ? NULL : least);
}

static void run_once(const char *source, const char *options, void *data, size_t size)
{
    cl_kernel kernel = harness_kernel(source, "test", options);
    cl_mem buffer = harness_buffer(size, data);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 1);
    harness_read(buffer, size, data);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

TEST(arithmetic_that_becomes_a_call_is_linked)
{
    static const char source[] =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void test(global double *data) {"
        "    data[0] = (half)data[0];"
        "    data[1] = __builtin_powi(data[1], (int)data[2]);"
        "    data[3] = mul_hi((long)data[3] << 58, 1L << 7);"
        "    data[4] = __builtin_fmod(data[4], data[2]);"
        "    global atomic_long *counter = (global atomic_long *)(data + 5);"
        "    data[2] = atomic_fetch_max(counter, as_long(9.0)) == as_long(8.0);"
        "}";
    static const char *const options[] = {"-cl-std=CL3.0", "-cl-std=CL3.0 -cl-opt-disable"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        // Rounding the first to float on its way to half would give 1.
        double data[] = {1 + 0x1p-11 + 0x1p-40, 2, 3, 21, 7.5, 8};
        const double expected[] = {1 + 0x1p-10, 8, 1, 42, 1.5, 9};
        run_once(source, options[i], data, sizeof data);
        for (size_t j = 0; j < COUNT_OF(data); j++)
            CHECK_THAT(data[j] == expected[j], "%s: result %zu is %a", options[i], j, data[j]);
    }
}

CHILD_TEST(faults)
{
    cl_kernel kernel = harness_kernel("kernel void test(global int *data, ulong wild) { ACCESS; }",
                                      "test", getenv("OPTIONS"));
    cl_mem buffer = harness_buffer(sizeof(cl_int), NULL);
    cl_ulong wild = 64;
    SET_ARGUMENT(kernel, 0, buffer);
    SET_ARGUMENT(kernel, 1, wild);
    CHECK_CL(clEnqueueTask(harness_queue(), kernel, 0, NULL, NULL));
    clFinish(harness_queue());
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void check_fault(const char *options, const char *report)
{
    struct harness_outcome outcome =
        harness_spawn("faults", (const char *[]){options, "WEFT_BOUNDS=off", NULL});
    CHECK_CONTAINS(outcome.output, report);
    free(outcome.output);
}

TEST(a_trap_is_told_from_a_fault)
{
    check_fault("OPTIONS=-DACCESS=__builtin_trap()", "it reached a trap");
}

TEST(a_read_is_told_from_a_write)
{
    check_fault("OPTIONS=-DACCESS=\"*data = *(global int *)wild\"", "on read at address 0x40");
    check_fault("OPTIONS=-DACCESS=\"*(global int *)wild = *data\"", "on write at address 0x40");
}
