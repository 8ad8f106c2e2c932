#include "tests/soak/soak.h"

#include <stdio.h>
#include <stdlib.h>

// Machine code takes several times as long to make as a build does.
enum { LAUNCH_EVERY = 7, RELOAD_EVERY = 50, ITEMS = 64 };

// Each gives work-item i the value i + SERIAL, by other means.
static const char *const sources[] = {
    "kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0) + SERIAL; }",

    "global int serial = SERIAL;\n"
    "kernel void k(global int *out) { out[get_global_id(0)] = get_global_id(0) + serial; }",

    "struct pair { int left, right; };\n"
    "int sum(struct pair pair) { return pair.left + pair.right; }\n"
    "kernel void unused(global int *out) { *out = SERIAL; }\n"
    "kernel void k(global int *out)\n"
    "{ out[get_global_id(0)] = sum((struct pair){get_global_id(0), SERIAL}); }",

    "kernel void k(global int *out) {\n"
    "    local int mirror[64];\n"
    "    int i = get_local_id(0);\n"
    "    mirror[63 - i] = 63 - i + SERIAL;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[i] = max(mirror[i], 0);\n"
    "}",
};

static cl_program create(const struct soak_phase *phase, const char *source)
{
    return clCreateProgramWithSource(phase->context, 1, &source, NULL, NULL);
}

// Releases the program.
static cl_program reload(const struct soak_phase *phase, cl_program program)
{
    cl_device_id device = harness_device();
    size_t size = 0;
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CHECK_CL(clReleaseProgram(program));
    program = clCreateProgramWithBinary(phase->context, 1, &device, &size,
                                        (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

// Releases the kernel while its launch is pending.
static void launch(const struct soak_phase *phase, cl_command_queue queue, cl_kernel kernel,
                   long serial)
{
    int values[ITEMS] = {0}, right = 0;
    size_t items = ITEMS;
    cl_mem out = clCreateBuffer(phase->context, 0, sizeof values, NULL, NULL);
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    CHECK_CL(clReleaseKernel(kernel));
    CHECK_CL(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    for (int i = 0; i < ITEMS; i++)
        right += values[i] == i + serial;
    CHECK_THAT(right == ITEMS, "program %ld gave %d right values", serial, right);
    CHECK_CL(clReleaseMemObject(out));
}

bool programs_run(const struct soak_phase *phase, cl_command_queue queue, long serial)
{
    char options[64];
    snprintf(options, sizeof options, "-cl-std=CL3.0 -DSERIAL=%ld", serial);
    cl_program program = create(phase, sources[serial % COUNT_OF(sources)]);
    CHECK_CL(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    if (serial % RELOAD_EVERY == 0)
        program = reload(phase, program);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    CHECK_CL(clReleaseProgram(program));
    bool launches = serial % LAUNCH_EVERY == 0;
    if (launches)
        launch(phase, queue, kernel, serial);
    else
        CHECK_CL(clReleaseKernel(kernel));
    return launches;
}

void programs_fail(const struct soak_phase *phase)
{
    cl_program program = create(phase, "kernel void k(global int *out) { *out = missing; }");
    CHECK_CODE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    CHECK_CL(clReleaseProgram(program));
}
