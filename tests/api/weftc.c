// weftc as a command, and what it finds out about kernels.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Checks the exit code, and that the output has each of `parts`. Both lists end with NULL.
static void check_weftc(const char *source, const char *const *flags, int status,
                        const char *const *parts)
{
    char path[512];
    snprintf(path, sizeof path, "%s/my kernels.cl", harness_scratch());
    harness_write_file(path, source);
    const char *command[16] = {WEFT_BUILD_DIR "/weftc", path};
    for (size_t i = 0; flags[i]; i++)
        command[i + 2] = flags[i];
    struct harness_outcome outcome = harness_command(command, NULL);
    CHECK_THAT(outcome.status == status, "weftc ended with %d: %s", outcome.status, outcome.output);
    for (; *parts; parts++)
        CHECK_CONTAINS(outcome.output, *parts);
    free(outcome.output);
}

#define LIST(...) ((const char *[]){__VA_ARGS__, NULL})

static const char scaled[] = "kernel void scale(global int *data, int factor)"
                             "{ data[get_global_id(0)] *= factor + OFFSET; }"
                             "kernel void other(void) {}";

TEST(prints_each_stage)
{
    check_weftc(scaled, LIST("-DOFFSET=0", "-kscale", "--ir=front-end"), 0,
                LIST("spir_kernel void @scale", "get_global_id"));
    check_weftc(scaled,
                LIST("-D", "OFFSET=1 + 1", "-kscale", "--known", "factor=12343", "--width", "4",
                     "--verify", "--ir"),
                0, LIST("@weft_run", "<4 x i32>", "12345"));
    check_weftc(scaled, LIST("-DOFFSET=0", "--asm", "--time"), 0,
                LIST("weft_run:", "kernel other", "code generation"));
}

TEST(mistakes_are_explained)
{
    check_weftc(scaled, LIST("--asm"), 1, LIST("my kernels.cl:1:", "undeclared identifier"));
    check_weftc(scaled, LIST("-DOFFSET", "-kscal"), 1, LIST("--kernel: scale other"));
    check_weftc(scaled, LIST("-DOFFSET", "--known=data=1"), 1,
                LIST("an integer argument of scale"));
    check_weftc(scaled, LIST("--local-size=4,0"), 2, LIST("--local-size 4,0: expected"));
    check_weftc(scaled, LIST("--ir=nothing"), 2, LIST("--list-passes"));
    check_weftc(scaled, LIST("absent.cl"), 1, LIST("cannot read absent.cl"));
}

TEST(finds_what_is_read_and_written)
{
    const char *source =
        "typedef struct { int size; global float *data; } view;\n"
        "void put(view *target, int i) { target->data[i] = 1; }\n"
        "global float *skip(global float *start) { return start + 4; }\n"
        "kernel void k(global float *in_struct, global float *returned, global float "
        "*returned_too,\n"
        "              global float *loaded, global float *stored, global int *counter,\n"
        "              global float *compared, global float *copied_from, global float "
        "*copied_to,\n"
        "              const global float *cast, global float *leaked, global ulong *addresses,\n"
        "              global float *by_number, global float *whole_part, local float *tile)\n"
        "{\n"
        "    view first = {4, in_struct}, copy = first;\n"
        "    put(&copy, 2);\n"
        "    *skip(returned) = *skip(returned_too);\n"
        "    vstore4(vload4(0, loaded), 0, stored);\n"
        "    if (compared) atomic_inc(counter);\n"
        "    async_work_group_copy(tile, copied_from, 4, 0);\n"
        "    async_work_group_copy(copied_to, tile, 4, 0);\n"
        "    *(global float *)cast = modf(1.5f, whole_part);\n"
        "    *addresses = (ulong)leaked;\n"
        "    *(global float *)((ulong)by_number + 8) = 0;\n"
        "}\n";
    check_weftc(source, LIST("--describe"), 0,
                LIST("in_struct: global float*, written", "returned: global float*, written",
                     "returned_too: global float*, read\n", "loaded: global float*, read\n",
                     "stored: global float*, written", "counter: global int*, read and written",
                     "compared: global float*, unused", "copied_from: global float*, read\n",
                     "copied_to: global float*, written", "cast: global float*, written",
                     "leaked: global float*, read and written", "addresses: global ulong*, written",
                     "by_number: global float*, written", "whole_part: global float*, written"));
}

TEST(only_a_pointer_that_is_returned_goes_on)
{
    const char *source =
        "constant ulong table[] = {1, 2};\n"
        "constant ulong *find(void) { return table; }\n"
        "ulong sum(global ulong *from) { return from[0] + find()[from[1]]; }\n"
        "ulong number(global ulong *from) { return (ulong)from; }\n"
        "ulong relay(global ulong *from) { return number(from); }\n"
        "kernel void k(global ulong *out, global ulong *summed, global ulong *numbered)\n"
        "{ relay(numbered); *out = sum(summed) + relay(numbered); }\n";
    check_weftc(source, LIST("--describe"), 0,
                LIST("0 bytes private\n", "summed: global ulong*, read\n",
                     "numbered: global ulong*, read and written"));
}

TEST(finds_what_each_kernel_reaches)
{
    const char *source = "constant int table[] = {1, 2}; global int total;\n"
                         "int pick(constant int *from, int i) { return from[i]; }\n"
                         "void wait(void) { barrier(CLK_GLOBAL_MEM_FENCE); }\n"
                         "kernel void plain(global int *out) { *out = pick(table, *out); }\n"
                         "kernel void waits(void) { wait(); }\n"
                         "kernel void counts(void) { int own[5] = {0}; total += own[total]; }\n";
    check_weftc(source, LIST("--describe", "--options=-cl-std=CL3.0"), 0,
                LIST("plain: 0 bytes local, 0 bytes private\n",
                     "waits: 0 bytes local, 0 bytes private, uses groups\n",
                     "counts: 0 bytes local, 20 bytes private, uses variables\n"));
}

TEST(writes_a_binary_that_the_driver_loads)
{
    char path[512];
    snprintf(path, sizeof path, "%s/scaled.bin", harness_scratch());
    check_weftc(scaled, LIST("-DOFFSET=2", "--binary", "-o", path), 0, LIST(""));
    static unsigned char stored[1 << 16];
    FILE *file = fopen(path, "r");
    size_t size = fread(stored, 1, sizeof stored, file);
    fclose(file);
    cl_device_id device = harness_device();
    cl_program program = clCreateProgramWithBinary(harness_context(), 1, &device, &size,
                                                   (const unsigned char *[]){stored}, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "scale", NULL);
    int value = 6;
    int factor = 5;
    cl_mem data = harness_buffer(sizeof value, &value);
    SET_ARGUMENT(kernel, 0, data);
    SET_ARGUMENT(kernel, 1, factor);
    harness_run(kernel, 1, 1);
    harness_read(data, sizeof value, &value);
    CHECK_EQUAL(value, 42);
    clReleaseMemObject(data);
    clReleaseKernel(kernel);
    clReleaseProgram(program);

    check_weftc("", LIST("--show-cache"), 0, LIST(": 2 entries"));
    check_weftc("", LIST("--clear-cache"), 0, LIST(": 0 entries"));
}
