// printf, as the host's standard output shows it.
#include "tests/harness/harness.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The caller frees what the statements printed. They may set `status`.
static char *capture(const char *statements, size_t work_items, cl_int *status)
{
    char source[2048];
    (void)snprintf(source, sizeof source, "kernel void run(global int *status) { %s }", statements);
    cl_kernel kernel = harness_kernel(source, "run", "-w");
    cl_mem buffer = harness_buffer(sizeof *status, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/output", harness_scratch());
    FILE *file = fopen(path, "w");
    (void)fflush(stdout);
    int saved = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    CHECK_CL(
        clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &work_items, NULL, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    dup2(saved, STDOUT_FILENO);
    close(saved);
    (void)fclose(file);
    harness_read(buffer, sizeof *status, status);
    CHECK_CL(clReleaseMemObject(buffer));
    CHECK_CL(clReleaseKernel(kernel));
    return harness_read_file(path);
}

static void check_output(const char *statements, const char *expected, cl_int expected_status)
{
    cl_int status = 0;
    char *output = capture(statements, 1, &status);
    CHECK_THAT(strcmp(output, expected) == 0, "%s printed \"%s\"", statements, output);
    CHECK_EQUAL(status, expected_status);
    free(output);
}

TEST(prints_scalars)
{
    check_output(
        "*status = printf(\"%+05d|%-4u|%#x|%hhd|%ld|%c|%.2s|%8.3f|%g|%a|%%\\n\", 42, 7, 255,"
        "200, 1L << 40, 'w', \"weft\", 1.5f, 1e-10, 0.5);",
        "+0042|7   |0xff|-56|1099511627776|w|we|   1.500|1e-10|0x1p-1|%\n", 0);
}

TEST(prints_vectors_among_scalars)
{
    check_output("*status = printf(\"%d %v3hhd %.1v4hlf %#v2lx %s\", 1, (char3)(-1, 2, 3),"
                 "(float4)(1, 2, 3, 4), (ulong2)(10, -1), \"%n\");",
                 "1 -1,2,3 1.0,2.0,3.0,4.0 0xa,0xffffffffffffffff %n", 0);
}

TEST(a_bad_format_prints_nothing_and_fails)
{
    check_output("*status = printf(\"%n\", status) + printf(\"a%d\") + printf(\"%s\", 1) +"
                 "printf(\"%v4hlf\", (float2)1) + printf(\"%*d\", 1, 2) + printf(\"%\") +"
                 "printf(\"%99999999999d\", 1) + printf(\"%1$d\", 1) + printf(\"%f\", 1);",
                 "", -9);
}

TEST(each_call_is_whole_and_none_is_lost)
{
    enum { LINES = 1000, LINE_SIZE = 2001 };
    cl_int status = 0;
    char *output = capture("printf(\"%2000d\\n\", (int)get_global_id(0));", LINES, &status);
    long sum = 0;
    if (CHECK_EQUAL(strlen(output), LINES * LINE_SIZE)) {
        for (size_t i = 0; i < LINES; i++)
            sum += strtol(output + i * LINE_SIZE, NULL, 10);
    }
    CHECK_EQUAL(sum, LINES * (LINES - 1) / 2);
    free(output);
}

// A locale of our own, with only a decimal comma, since a machine need not have any installed.
TEST(the_hosts_locale_changes_nothing)
{
    char definition[1024];
    char compiled[1024];
    (void)snprintf(definition, sizeof definition, "%s/comma.def", harness_scratch());
    (void)snprintf(compiled, sizeof compiled, "%s/comma", harness_scratch());
    harness_write_file(definition, "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\n"
                                   "grouping -1\nEND LC_NUMERIC\n");
    free(
        harness_command((const char *[]){"localedef", "-c", "-i", definition, compiled, NULL}, NULL)
            .output);
    setenv("LOCPATH", harness_scratch(), 1);
    if (CHECK(setlocale(LC_NUMERIC, "comma") && *localeconv()->decimal_point == ','))
        check_output("printf(\"%.1f\", 2.5f);", "2.5", 0);
    (void)setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
}

// A thread that waits runs kernels itself, and keeps its own locale whatever becomes of them.
TEST(a_bad_string_leaves_the_threads_locale_alone)
{
    cl_kernel kernel = harness_kernel(
        "kernel void run(long at) { printf(\"%f %s\", 1.0f, (constant char *)at); }", "run", NULL);
    cl_long address = 16;
    SET_ARGUMENT(kernel, 0, address);
    for (int i = 0; i < 10; i++) {
        cl_event event;
        CHECK_CL(clEnqueueTask(harness_queue(), kernel, 0, NULL, &event));
        CHECK_CODE(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        clReleaseEvent(event);
    }
    CHECK(uselocale(NULL) == LC_GLOBAL_LOCALE);
    clReleaseKernel(kernel);
}
