// Each device has its own build of a program, and its own program-scope variables.
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

enum { LEFT, RIGHT, ROOT, DEVICE_COUNT };

static cl_device_id devices[DEVICE_COUNT];
static cl_context context;

static const char part_source[] = "kernel void k(global int *out) { *out = PART; }";

static cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static cl_int build_for(cl_program program, int device, const char *options)
{
    return clBuildProgram(program, 1, &devices[device], options, NULL, NULL);
}

static cl_int compile_for(cl_program program, int device, const char *options)
{
    return clCompileProgram(program, 1, &devices[device], options, 0, NULL, NULL, NULL, NULL);
}

// What kernel `k` writes on that device, or the error that its launch gets.
static int result_on(cl_program program, int device)
{
    int result;
    cl_kernel kernel = clCreateKernel(program, "k", &result);
    if (!kernel)
        return result;
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, devices[device], 0, NULL);
    cl_mem out = clCreateBuffer(context, 0, sizeof result, NULL, NULL);
    SET_ARGUMENT(kernel, 0, out);
    result = clEnqueueTask(queue, kernel, 0, NULL, NULL);
    if (!result)
        CHECK_CL(clEnqueueReadBuffer(queue, out, true, 0, sizeof result, &result, 0, NULL, NULL));
    clReleaseMemObject(out);
    clReleaseCommandQueue(queue);
    clReleaseKernel(kernel);
    return result;
}

static cl_build_status status_on(cl_program program, int device)
{
    cl_build_status status;
    CHECK_CL(clGetProgramBuildInfo(program, devices[device], CL_PROGRAM_BUILD_STATUS, sizeof status,
                                   &status, NULL));
    return status;
}

static const char *text_on(cl_program program, int device, cl_program_build_info name)
{
    static char text[1024];
    CHECK_CL(clGetProgramBuildInfo(program, devices[device], name, sizeof text, text, NULL));
    return text;
}

static void check_builds_are_apart(void)
{
    cl_program program = from_source(part_source);
    CHECK_CL(build_for(program, LEFT, "-DPART=1"));
    CHECK_EQUAL(status_on(program, RIGHT), CL_BUILD_NONE);
    CHECK_CODE(result_on(program, RIGHT), CL_INVALID_PROGRAM_EXECUTABLE);
    CHECK_CODE(build_for(program, RIGHT, "-DOTHER"), CL_BUILD_PROGRAM_FAILURE);
    CHECK_EQUAL(status_on(program, LEFT), CL_BUILD_SUCCESS);
    CHECK_EQUAL(status_on(program, RIGHT), CL_BUILD_ERROR);
    CHECK_CONTAINS(text_on(program, LEFT, CL_PROGRAM_BUILD_OPTIONS), "-DPART=1");
    CHECK_CONTAINS(text_on(program, RIGHT, CL_PROGRAM_BUILD_LOG), "'PART'");
    CHECK(!*text_on(program, LEFT, CL_PROGRAM_BUILD_LOG));
    CHECK_EQUAL(result_on(program, LEFT), 1);
    clReleaseProgram(program);
}

static void check_parents_serve(void)
{
    cl_program program = from_source(part_source);
    CHECK_CL(build_for(program, LEFT, "-DPART=1"));
    CHECK_CL(build_for(program, ROOT, "-DPART=3"));
    CHECK_EQUAL(result_on(program, LEFT), 1);
    CHECK_EQUAL(result_on(program, RIGHT), 3);
    clReleaseProgram(program);
}

static void check_binaries(void)
{
    cl_program program = from_source(part_source);
    CHECK_CL(build_for(program, LEFT, "-DPART=1"));
    CHECK_CL(build_for(program, RIGHT, "-DPART=2"));
    size_t sizes[DEVICE_COUNT];
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    CHECK_EQUAL(sizes[ROOT], 0);
    unsigned char *binaries[DEVICE_COUNT] = {malloc(sizes[LEFT]), malloc(sizes[RIGHT])};
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    clReleaseProgram(program);
    program = clCreateProgramWithBinary(context, 2, devices, sizes,
                                        (const unsigned char **)binaries, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    CHECK_EQUAL(result_on(program, LEFT), 1);
    CHECK_EQUAL(result_on(program, RIGHT), 2);
    CHECK_CODE(result_on(program, ROOT), CL_INVALID_PROGRAM_EXECUTABLE);
    clReleaseProgram(program);
    free(binaries[LEFT]);
    free(binaries[RIGHT]);
}

static void check_links(void)
{
    cl_program inputs[] = {
        from_source("int part(void); kernel void k(global int *out) { *out = part(); }"),
        from_source("int part(void) { return PART; }")};
    CHECK_CL(clCompileProgram(inputs[0], 2, devices, NULL, 0, NULL, NULL, NULL, NULL));
    CHECK_CL(compile_for(inputs[1], LEFT, "-DPART=1"));
    cl_int code;
    CHECK(!clLinkProgram(context, 0, NULL, NULL, 2, inputs, NULL, NULL, &code));
    CHECK_CODE(code, CL_INVALID_OPERATION);
    CHECK_CL(compile_for(inputs[1], RIGHT, "-DPART=2"));
    cl_program program = clLinkProgram(context, 0, NULL, NULL, 2, inputs, NULL, NULL, &code);
    CHECK_CL(code);
    CHECK_EQUAL(result_on(program, LEFT), 1);
    CHECK_EQUAL(result_on(program, RIGHT), 2);
    CHECK_EQUAL(status_on(program, ROOT), CL_BUILD_NONE);
    clReleaseProgram(program);
    clReleaseProgram(inputs[0]);
    clReleaseProgram(inputs[1]);
}

static void check_parent(void)
{
    cl_program program = from_source("kernel void k(global int *out) { *out = 3; }");
    CHECK_CL(clBuildProgram(program, 1, &devices[ROOT], NULL, NULL, NULL));
    CHECK_EQUAL(status_on(program, LEFT), CL_BUILD_SUCCESS);
    CHECK_EQUAL(result_on(program, LEFT), 3);
    clReleaseProgram(program);
}

static void check_kernels(void)
{
    cl_program program = from_source(
        "kernel void k(global TYPE *out) {}"
        "__attribute__((reqd_work_group_size(sizeof(TYPE), 1, 1))) kernel void sized(void) {}");
    CHECK_CL(build_for(program, LEFT, "-DTYPE=int"));
    CHECK_CL(build_for(program, RIGHT, "-DTYPE=long"));
    CHECK_CODE(result_on(program, LEFT), CL_INVALID_KERNEL_DEFINITION);
    char names[16];
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    CHECK(!strcmp(names, "sized"));
    cl_kernel kernel;
    CHECK_CL(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    for (int device = LEFT; device <= RIGHT; device++) {
        size_t sizes[3];
        CHECK_CL(clGetKernelWorkGroupInfo(
            kernel, devices[device], CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof sizes, sizes, NULL));
        CHECK_EQUAL(sizes[0], device == LEFT ? sizeof(cl_int) : sizeof(cl_long));
    }
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

// `source` counts its launches from 11. The sub-devices run their parent's build.
static void check_variables(const char *source, const char *options)
{
    cl_program program = from_source(source);
    CHECK_CL(build_for(program, ROOT, options));
    for (int launch = 0; launch < 2 * DEVICE_COUNT; launch++)
        CHECK_EQUAL(result_on(program, launch % DEVICE_COUNT), 11 + launch / DEVICE_COUNT);
    clReleaseProgram(program);
}

CHILD_TEST(on_two_workers)
{
    devices[ROOT] = harness_device();
    cl_device_partition_property halves[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    CHECK_CL(clCreateSubDevices(devices[ROOT], halves, 2, devices, NULL));
    context = clCreateContext(NULL, DEVICE_COUNT, devices, NULL, NULL, NULL);
    check_builds_are_apart();
    check_parents_serve();
    check_binaries();
    check_links();
    check_kernels();
    check_parent();
    check_variables("global int count = 10; global int *global place = &count;"
                    "kernel void k(global int *out) { ++*place; *out = count; }",
                    "-cl-std=CL3.0");
    check_variables("int count = fabs(10.0f); kernel void k(global int *out) { *out = ++count; }",
                    "-cl-std=CLC++");
    clReleaseContext(context);
    clReleaseDevice(devices[LEFT]);
    clReleaseDevice(devices[RIGHT]);
}

TEST(sub_devices_have_their_own_builds_and_variables)
{
    harness_check_child("on_two_workers", (const char *[]){"WEFT_THREADS=2", NULL});
}
