// One compiler process shares machine code between programs that differ only on the surface.
#include "tests/harness/harness.h"

enum { ITEMS = 32 };

// Runs `test(out, first, second)`, where `first` has that size, and returns out[ITEMS - 1].
static int result_of(const char *source, const char *options, size_t first_size)
{
    cl_kernel kernel = harness_kernel(source, "test", options);
    cl_int out[ITEMS], second = 7;
    cl_long first = 5;
    cl_mem buffer = harness_buffer(sizeof out, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    harness_set_argument(kernel, 1, first_size, &first);
    SET_ARGUMENT(kernel, 2, second);
    harness_run(kernel, ITEMS, ITEMS);
    harness_read(buffer, sizeof out, out);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
    return out[ITEMS - 1];
}

#define KERNEL(first, value)                                                                       \
    "kernel void test(global int *out, " first " a, int b) { out[get_global_id(0)] = " value "; }"

TEST(a_program_that_is_spelt_differently_gives_the_same)
{
    CHECK_EQUAL(result_of(KERNEL("int", "a * b"), NULL, 4), 35);
    CHECK_EQUAL(
        result_of("\n\nint times(int x, int y) { return x * y; }\n" KERNEL("int", "times(a, b)"),
                  NULL, 4),
        35);
}

TEST(a_constant_sets_programs_apart)
{
    CHECK_EQUAL(result_of(KERNEL("int", "b + STEP"), "-DSTEP=1", 4), 8);
    CHECK_EQUAL(result_of(KERNEL("int", "b + STEP"), "-DSTEP=2", 4), 9);
    CHECK_EQUAL(result_of("constant int t[8] = {1, [7] = 3};" KERNEL("int", "t[b]"), NULL, 4), 3);
    CHECK_EQUAL(result_of("constant int t[8] = {1, [7] = 4};" KERNEL("int", "t[b]"), NULL, 4), 4);
}

// An unused struct leaves no trace in the code but the place of the argument after it.
TEST(the_layout_of_arguments_sets_programs_apart)
{
    CHECK_EQUAL(result_of("struct s { int x[1]; };" KERNEL("struct s", "b"), NULL, 4), 7);
    CHECK_EQUAL(result_of("struct s { int x[2]; };" KERNEL("struct s", "b"), NULL, 8), 7);
}

TEST(the_size_of_sub_groups_sets_programs_apart)
{
    const char *source =
        "__attribute__((intel_reqd_sub_group_size(SIZE)))" KERNEL("int", "sub_group_reduce_add(a)");
    CHECK_EQUAL(result_of(source, "-DSIZE=4", 4), 20);
    CHECK_EQUAL(result_of(source, "-DSIZE=8", 4), 40);
}
