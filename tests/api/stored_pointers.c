// A kernel may reach memory through a pointer that is no argument, however that pointer travels.
#include "tests/api/rig.h"

#include <sys/stat.h>

#define KERNELS_PATH WEFT_SOURCE_DIR "/tests/api/stored_pointers.cl"
#define MODULE_PATH WEFT_BUILD_DIR "/tests/api/stored_pointers.spv"

struct cell {
    struct cell *self;
    cl_uint value, after;
};

struct holder {
    cl_int before;
    struct cell *cells[2];
};

static void check_kernel(cl_kernel kernel, const char *name, struct cell *cell)
{
    *cell = (struct cell){.self = cell};
    struct holder holder = {.cells = {cell, cell}};
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, cell));
    SET_ARGUMENT(kernel, 1, cell);
    SET_ARGUMENT(kernel, 2, holder);
    harness_run(kernel, 1, 1);
    CHECK_THAT(cell->after == 42, "%s gives %u", name, cell->after);
}

// Releases the program.
static void check_each_kernel(cl_program program)
{
    struct cell *cell =
        clSVMAlloc(harness_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof *cell, 0);
    cl_kernel kernels[16], keep = clCreateKernel(program, "keep", NULL);
    SET_ARGUMENT(keep, 0, cell);
    harness_run(keep, 1, 1);
    clReleaseKernel(keep);
    cl_uint count = 0;
    CHECK_CL(clCreateKernelsInProgram(program, COUNT_OF(kernels), kernels, &count));
    CHECK(count >= 11);
    for (cl_uint i = 0; i < count; i++) {
        char name[64];
        CHECK_CL(clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL));
        if (strcmp(name, "keep") != 0)
            check_kernel(kernels[i], name, cell);
        clReleaseKernel(kernels[i]);
    }
    clSVMFree(harness_context(), cell);
    clReleaseProgram(program);
}

TEST(a_stored_pointer_may_lead_to_an_argument)
{
    check_each_kernel(harness_program("#include \"" KERNELS_PATH "\"", "-cl-std=CL3.0"));
}

TEST(the_same_holds_for_spirv)
{
    struct stat status = {0};
    CHECK(!stat(MODULE_PATH, &status));
    char *module = harness_read_file(MODULE_PATH);
    cl_program program = clCreateProgramWithIL(harness_context(), module, status.st_size, NULL);
    free(module);
    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS)
        harness_abandon("%s", harness_build_log(program));
    check_each_kernel(program);
}

// `out` is named only where its bytes are copied, or where `const` is cast away.
static const char hidden_source[] =
    "#define KERNEL(name, qualifier) \\\n"
    "    kernel void name(qualifier global int *out, global const int *in, long fault)\n"
    "#define WRITE(pointer) (pointer)[get_global_id(0)] = in[0] + 1; if (fault) __builtin_trap()\n"
    "KERNEL(bytes, ) {\n"
    "    global int *copy;\n"
    "    for (int i = 0; i < 8; i++) ((uchar *)&copy)[i] = ((uchar *)&out)[i];\n"
    "    WRITE(copy);\n"
    "}\n"
    "KERNEL(halves, ) {\n"
    "    union { global int *pointer; uint2 halves; } from = {out}, to;\n"
    "    to.halves = from.halves;\n"
    "    WRITE(to.pointer);\n"
    "}\n"
    "void put(global int **place, global const int *value) { *place = (global int *)value; }\n"
    "KERNEL(cast, const) { global int *copy; put(&copy, out); WRITE(copy); }\n";

TEST(a_failed_kernel_fails_what_it_would_have_written_through_a_copied_pointer)
{
    struct rig *rig = rig_open_with(hidden_source, NULL);
    static const char *const names[] = {"bytes", "halves", "cast"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        cl_mem out = rig_buffer(rig, 0), in = rig_buffer(rig, 6);
        CHECK_EQUAL(RUN(rig, .name = names[i], .out = out, .in = in), CL_COMPLETE);
        CHECK_EQUAL(rig_peek(rig, out, ITEMS - 1), 7);
        CHECK(RUN(rig, .name = names[i], .out = out, .in = in, .fault = 1) < 0);
        CHECK_THAT(rig_range_root(out, 0, BYTES) != 0, "%s left its output healthy", names[i]);
        RELEASE(out, in);
    }
    rig_close(rig);
}
