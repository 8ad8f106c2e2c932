// A program's own function stands beside the built-ins of the same name, and hides none.
#include "tests/harness/harness.h"

#include <stdio.h>

// `expression` may use `n`, which is -16777217: too long for a float.
static void check_value(const char *declarations, const char *expression, int expected)
{
    char source[1024];
    snprintf(source, sizeof source,
             "#define OVERLOAD __attribute__((overloadable))\n"
             "typedef struct { float x, y; } point;\n"
             "%s\nkernel void k(global int *out) { int n = *out; *out = %s; }",
             declarations, expression);
    cl_kernel kernel = harness_kernel(source, "k", "-Werror");
    int value = -16777217;
    cl_mem out = harness_buffer(sizeof value, &value);
    SET_ARGUMENT(kernel, 0, out);
    harness_run(kernel, 1, 0);
    harness_read(out, sizeof value, &value);
    CHECK_THAT(value == expected, "%s gives %d after: %s", expression, value, declarations);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
}

TEST(an_exact_builtin_beats_an_overload_that_needs_a_conversion)
{
    static const char *const declarations[] = {
        "OVERLOAD float abs(float x) { return 100; }",
        "static inline OVERLOAD float abs(float x) { return 100; }",
        "OVERLOAD float abs(float); OVERLOAD float abs(float x) { return 100; }",
        "float abs(float x) { return 100; }",
        "static float abs(float); static float abs(float x) { return 100; }",
    };
    for (size_t i = 0; i < COUNT_OF(declarations); i++)
        check_value(declarations[i], "abs(n) + (int)abs(1.0f)", 16777317);
}

TEST(an_overload_may_call_the_builtins_and_the_other_overloads)
{
    check_value("OVERLOAD float length(point p) { return length((float2)(p.x, p.y)); }"
                "OVERLOAD float length(point p, float z) { return length(p) + length(z); }",
                "round(length((point){3, 4}, -2) + (length)((float2)(6, 8)))", 17);
    check_value("OVERLOAD size_t get_global_size(void) { return get_global_size(0) + 1; }",
                "get_global_size() + get_global_size(0)", 3);
}

TEST(builtins_are_there_before_an_overload_and_outside_functions)
{
    check_value("int early(int x) { return clz(x); } OVERLOAD int clz(float x) { return 50; }"
                "constant int size = sizeof clz((short4)0);",
                "early(1) + clz(1.0f) + clz(2) + size", 31 + 50 + 30 + 8);
}

TEST(a_kernel_may_have_the_name_of_a_builtin)
{
    check_value("kernel void popcount(global int *out) { *out = popcount(*out); }", "popcount(n)",
                31);
}

TEST(variables_and_fields_still_hide_or_share_the_name)
{
    check_value("OVERLOAD int max(point p) { return 5; } struct limits { int max; };"
                "int own(int max) { return max + 1; }",
                "own(max(2, 3)) + (struct limits){10}.max + max((point){0})", 19);
}

TEST(a_function_with_the_parameters_of_a_builtin_replaces_it)
{
    check_value("static OVERLOAD int min(int a, int b) { return 7; }", "min(1, 2) + min(3L, 4L)",
                10);
    // With the other built-ins beside it, this call would be ambiguous.
    check_value("float min(float a, float b) { return a + b; }", "min(1.0f, 2)", 3);
}

TEST(intels_functions_are_not_hidden_either)
{
    check_value("OVERLOAD float intel_sub_group_shuffle(float x, float lane) { return 1; }",
                "intel_sub_group_shuffle(n, 0u)", -16777217);
}
