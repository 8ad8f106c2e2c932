// Kernel objects: arguments, queries and clones.
#include "tests/harness/harness.h"

#include <string.h>

static const char source[] =
    "typedef struct { char tag; float4 scale; short last; } settings;\n"
    "typedef unsigned int count;\n"
    "__attribute__((reqd_work_group_size(4, 1, 1), vec_type_hint(uint4)))\n"
    "kernel void mix_all(global float *restrict out, char sign, settings given, local int *first,\n"
    "                    const global volatile count *absent, float3 shift, local long *second,\n"
    "                    constant int *table)\n"
    "{\n"
    "    local int own[10];\n"
    "    int id = get_local_id(0);\n"
    "    first[id] = id; second[id] = 10 * id; own[id] = 100 * id;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[id] = sign * (given.tag + given.scale.w + given.last + shift.z + table[1])\n"
    "              + first[3 - id] + second[3 - id] + own[3 - id] + (absent ? 5000 : 0);\n"
    "}\n"
    "kernel void nothing(void) {}\n";

struct settings {
    cl_char tag;
    cl_float4 scale;
    cl_short last;
};

static void set_all(cl_kernel kernel, cl_mem out, cl_mem table)
{
    struct settings given = {1, {{0, 0, 0, 2}}, 4};
    cl_char sign = -1;
    cl_float3 shift = {{0, 0, 8}};
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, sign);
    SET_ARGUMENT(kernel, 2, given);
    CHECK_CL(clSetKernelArg(kernel, 6, 4 * sizeof(cl_long), NULL));
    CHECK_CL(clSetKernelArg(kernel, 3, 4 * sizeof(cl_int), NULL));
    CHECK_CL(clSetKernelArg(kernel, 4, sizeof(cl_mem), NULL));
    SET_ARGUMENT(kernel, 5, shift);
    SET_ARGUMENT(kernel, 7, table);
}

static void check_run(cl_kernel kernel, cl_mem out, int sign)
{
    float found[4];
    harness_run(kernel, 4, 4);
    harness_read(out, sizeof found, found);
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(found[i], sign * 31 + 111 * (3 - i));
}

TEST(every_kind_of_argument_arrives_and_clones_keep_their_own)
{
    cl_kernel kernel = harness_kernel(source, "mix_all", NULL);
    cl_mem out = harness_buffer(4 * sizeof(float), NULL);
    cl_mem table = harness_buffer(2 * sizeof(int), (int[]){0, 16});
    size_t size = 4;
    CHECK_CODE(
        clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &size, &size, 0, NULL, NULL),
        CL_INVALID_KERNEL_ARGS);
    set_all(kernel, out, table);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    cl_char sign = 2;
    SET_ARGUMENT(kernel, 1, sign);
    check_run(kernel, out, 2);
    clReleaseKernel(kernel);
    check_run(clone, out, -1);
    clReleaseKernel(clone);
    clReleaseMemObject(out);
    clReleaseMemObject(table);
}

TEST(bad_arguments_get_their_codes)
{
    cl_kernel kernel = harness_kernel(source, "mix_all", NULL);
    cl_long number = 0;
    CHECK_CODE(clSetKernelArg(kernel, 8, 1, &number), CL_INVALID_ARG_INDEX);
    CHECK_CODE(clSetKernelArg(kernel, 1, 4, &number), CL_INVALID_ARG_SIZE);
    CHECK_CODE(clSetKernelArg(kernel, 1, 1, NULL), CL_INVALID_ARG_VALUE);
    CHECK_CODE(clSetKernelArg(kernel, 0, 4, &number), CL_INVALID_ARG_SIZE);
    CHECK_CODE(clSetKernelArg(kernel, 0, sizeof kernel, &kernel), CL_INVALID_MEM_OBJECT);
    CHECK_CODE(clSetKernelArg(kernel, 3, 8, &number), CL_INVALID_ARG_VALUE);

    cl_mem buffer = harness_buffer(16, NULL);
    set_all(kernel, buffer, buffer);
    // Their sum wraps to nothing.
    CHECK_CL(clSetKernelArg(kernel, 3, (size_t)1 << 63, NULL));
    CHECK_CL(clSetKernelArg(kernel, 6, (size_t)1 << 63, NULL));
    size_t size = 4;
    CHECK_CODE(
        clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &size, &size, 0, NULL, NULL),
        CL_OUT_OF_RESOURCES);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

static void check_argument(cl_kernel kernel, cl_uint index, const char *type, const char *name,
                           cl_uint space, cl_kernel_arg_type_qualifier qualifiers)
{
    char text[64];
    cl_uint found_space;
    cl_kernel_arg_type_qualifier found_qualifiers;
    CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    CHECK_THAT(!strcmp(text, type), "%s is not %s", text, type);
    CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    CHECK_THAT(!strcmp(text, name), "%s is not %s", text, name);
    CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof found_space,
                                &found_space, NULL));
    CHECK_EQUAL(found_space, space);
    CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER,
                                sizeof found_qualifiers, &found_qualifiers, NULL));
    CHECK_EQUAL(found_qualifiers, qualifiers);
}

TEST(queries_describe_the_declaration)
{
    cl_kernel kernel = harness_kernel(source, "mix_all", "-cl-kernel-arg-info");
    check_argument(kernel, 0, "float*", "out", CL_KERNEL_ARG_ADDRESS_GLOBAL,
                   CL_KERNEL_ARG_TYPE_RESTRICT);
    check_argument(kernel, 2, "settings", "given", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
    check_argument(kernel, 3, "int*", "first", CL_KERNEL_ARG_ADDRESS_LOCAL, 0);
    check_argument(kernel, 4, "count*", "absent", CL_KERNEL_ARG_ADDRESS_GLOBAL,
                   CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_VOLATILE);
    check_argument(kernel, 7, "int*", "table", CL_KERNEL_ARG_ADDRESS_CONSTANT,
                   CL_KERNEL_ARG_TYPE_CONST);
    char text[128];
    CHECK_CL(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
    CHECK_CONTAINS(text, "vec_type_hint(uint4) reqd_work_group_size(4,1,1)");
    cl_ulong bytes;
    CHECK_CL(clSetKernelArg(kernel, 3, 1024, NULL));
    CHECK_CL(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                      NULL));
    CHECK_EQUAL(bytes, 1024 + 10 * sizeof(int));
    clReleaseKernel(kernel);
}

TEST(kernels_are_listed_in_the_order_of_the_source)
{
    cl_program program = harness_program(source, NULL);
    char text[64];
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    CHECK(!strcmp(text, "mix_all;nothing"));
    cl_kernel kernels[2];
    cl_uint count;
    cl_int code;
    CHECK(!clCreateKernel(program, "mix", &code));
    CHECK_CODE(code, CL_INVALID_KERNEL_NAME);
    CHECK_CODE(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
    CHECK_CL(clCreateKernelsInProgram(program, 2, kernels, &count));
    CHECK_EQUAL(count, 2);
    clReleaseProgram(program);
    CHECK_CL(clGetKernelInfo(kernels[1], CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL));
    CHECK(!strcmp(text, "nothing"));
    CHECK_CODE(clGetKernelArgInfo(kernels[0], 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL),
               CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    harness_run(kernels[1], 8, 0);
    clReleaseKernel(kernels[0]);
    clReleaseKernel(kernels[1]);
}
