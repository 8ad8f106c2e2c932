// -weft-half. At 2048, halves are 2 apart, so adding 1 is lost whenever the sum is rounded.
#include "tests/harness/harness.h"

static const char source[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                             "half passed(half value) { return value; }\n"
                             "void bump(half *value, half step) { *value += step; }\n"
                             "kernel void sums(global float *out) {\n"
                             "    half big = out[0], one = out[1];\n"
                             "    int two = out[2];\n"
                             "    half tmp = big, escaping = big;\n"
                             "    half4 vector = big, rows[3][2] = {0};\n"
                             "    rows[two][1] = big;\n"
                             "    for (int i = 0; i < two; i++) {\n"
                             "        tmp += one;\n"
                             "        vector.zw += one;\n"
                             "        rows[two][1].y += one;\n"
                             "        bump(&escaping, one);\n"
                             "    }\n"
                             "    *out++ = big + one + one;\n"
                             "    *out++ = (two ? fmax(big + one * one, one) : -one) + one;\n"
                             "    *out++ = (((half3)(one, big, one) + one).zyx + one).y;\n"
                             "    *out++ = big + 2 * (big + one > big);\n"
                             "    *out++ = tmp;\n"
                             "    *out++ = vector.w;\n"
                             "    *out++ = rows[two][1].y + rows[two][0].w;\n"
                             "    *out++ = escaping;\n"
                             "    *out++ = passed(big + one) + (one - one);\n"
                             "    *out++ = (half)((float)big + one) * one;\n"
                             "    *out++ = nextafter(big, big + big) - 2;\n"
                             "}\n";

enum { EXPRESSIONS = 4, VARIABLES = 3, RESULTS = 11 };

// The first `unrounded` results keep both of their ones.
static void check_mode(const char *options, int unrounded)
{
    float values[RESULTS] = {2048, 1, 2};
    cl_kernel kernel = harness_kernel(source, "sums", options);
    cl_mem buffer = harness_buffer(sizeof values, values);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_run(kernel, 1, 1);
    harness_read(buffer, sizeof values, values);
    for (int i = 0; i < RESULTS; i++)
        CHECK_THAT(values[i] == (i < unrounded ? 2050 : 2048), "result %d is %g", i, values[i]);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

TEST(every_operation_rounds_by_default)
{
    check_mode(NULL, 0);
    check_mode("-weft-half=strict", 0);
}

TEST(a_chain_rounds_when_it_is_stored)
{
    check_mode("-weft-half=chain", EXPRESSIONS);
}

TEST(private_variables_accumulate)
{
    check_mode("-weft-half=accumulate", EXPRESSIONS + VARIABLES);
    check_mode("-weft-half=accumulate -g", EXPRESSIONS + VARIABLES);
}

TEST(another_mode_is_refused)
{
    cl_program program =
        clCreateProgramWithSource(harness_context(), 1, &(const char *){source}, NULL, NULL);
    CHECK_CODE(clBuildProgram(program, 0, NULL, "-weft-half=fast", NULL, NULL),
               CL_INVALID_BUILD_OPTIONS);
    clReleaseProgram(program);
}
