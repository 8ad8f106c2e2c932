// gdb stops in a kernel that was built with -g, and prints its variables.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 32, GROUP = 8 };

static const char source[] = "typedef struct { int whole; float part; } pair;\n"
                             "int scale(int value, int factor) {\n"
                             "    int product = value * factor;\n"
                             "    return product;\n" // line 4
                             "}\n"
                             "kernel void mirror(global int *out, int factor) {\n"
                             "    local int tile[8];\n"
                             "    int lid = get_local_id(0), steps[3] = {lid, 5, 6};\n"
                             "    pair both = {get_global_id(0), 0.5f};\n"
                             "    tile[lid] = scale(both.whole, factor);\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    int other = tile[7 - lid];\n"
                             "    out[both.whole] = other + steps[1];\n" // line 13
                             "}\n"
                             "kernel void tint(global int *out, int factor) {\n"
                             "    float4 colour = (float4)(1, 2, 3, get_global_id(0));\n"
                             "    out[get_global_id(0)] = colour.w * factor;\n" // line 17
                             "}\n";

static void run(const char *name, int results[COUNT])
{
    cl_kernel kernel = harness_kernel(source, name, getenv("OPTIONS") ?: "-g");
    cl_mem out = harness_buffer(COUNT * sizeof *results, NULL);
    cl_int factor = 3;
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, factor);
    harness_run(kernel, COUNT, GROUP);
    harness_read(out, COUNT * sizeof *results, results);
    CHECK_CL(clReleaseMemObject(out));
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(results_are_right)
{
    int results[COUNT];
    run("mirror", results);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(results[i], 3 * (i ^ (GROUP - 1)) + 5);
    run("tint", results);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(results[i], 3 * i);
}

// Returns what gdb prints when it runs the test above with these commands.
static char *debug(const char *commands)
{
    char script[1024], program[64];
    (void)snprintf(script, sizeof script, "%s/commands.gdb", harness_scratch());
    (void)snprintf(program, sizeof program, "/proc/%d/exe", getpid());
    harness_write_file(script, commands);
    // A sanitizer cannot look for leaks under a debugger.
    struct harness_outcome outcome = harness_command(
        (const char *[]){"gdb", "-nx", "-batch", "-ex", "set breakpoint pending on", "-x", script,
                         "--args", program, "results_are_right", NULL},
        (const char *[]){"WEFT_THREADS=1", "DEBUGINFOD_URLS", "LSAN_OPTIONS=detect_leaks=0", NULL});
    CHECK_THAT(outcome.status == 0, "gdb failed:\n%s", outcome.output);
    return outcome.output;
}

TEST(gdb_prints_variables_and_ids)
{
    char *output = debug("set language c\n"
                         "break mirror if weft_global_id[0] == 2\n"
                         "run\n"
                         "print weft_local_id\n"
                         "delete\n"
                         "tbreak 4 if weft_global_id[0] == 10\n"
                         "continue\n"
                         "backtrace 2\n"
                         "print product\n"
                         "tbreak 13 if weft_group_id[0] == 2 && weft_local_id[0] == 5\n"
                         "continue\n"
                         "info locals\n"
                         "print out[20]\n"
                         "print tile\n"
                         "tbreak tint\n"
                         "continue\n"
                         "tbreak 17 if weft_global_id[0] == 7\n"
                         "continue\n"
                         "print colour\n"
                         "continue\n");
    static const char *const expected[] = {
        "Breakpoint 1, mirror (out=0x",
        "$1 = {2, 0, 0}",
        "scale (value=10, factor=3)",
        "4\t    return product;",
        "$2 = 30",
        "13\t    out[both.whole] = other + steps[1];",
        "lid = 5",
        "steps = {5, 5, 6}",
        "both = {whole = 21, part = 0.5}",
        "other = 54",
        "weft_global_id = {21, 0, 0}",
        "$3 = 62",
        "$4 = {48, 51, 54, 57, 60, 63, 66, 69}",
        "$5 = {1, 2, 3, 7}",
        "exited normally",
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        CHECK_CONTAINS(output, expected[i]);
    free(output);
}

TEST(gdb_finds_kernels_with_no_cache_and_without_debug_information)
{
    char *output = debug("set environment WEFT_CACHE_SIZE 0\n"
                         "set environment OPTIONS -w\n"
                         "break mirror\n"
                         "run\n");
    CHECK_CONTAINS(output, " in mirror ()");
    free(output);
}
