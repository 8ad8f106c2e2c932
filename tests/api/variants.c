// Whichever variant of a kernel a launch gets, it is right for that launch.
#include "tests/harness/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT = 4096 };

// Its result depends on each thing that a variant may assume.
static const char source[] =
    "kernel void k(global int *out, global int *in, int scale, char step)\n"
    "{\n"
    "    size_t i = get_global_id(0);\n"
    "    out[i] = step;\n"
    "    out[i] = in[i] * scale + get_global_size(0) + 10000 * get_local_size(0);\n"
    "}\n";

struct launch {
    size_t offset, global, local;
    int scale;
    cl_char step;
    bool in_place;
};

static void check_launch(cl_kernel kernel, struct launch launch)
{
    static int values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    cl_mem out = harness_buffer(sizeof values, values);
    cl_mem other = harness_buffer(sizeof values, values);
    cl_mem in = launch.in_place ? out : other;
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, in);
    SET_ARGUMENT(kernel, 2, launch.scale);
    SET_ARGUMENT(kernel, 3, launch.step);
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 1, &launch.offset, &launch.global,
                                    &launch.local, 0, NULL, NULL));
    harness_read(out, sizeof values, values);
    int wrong = 0;
    for (size_t i = 0; i < COUNT; i++) {
        size_t item = i - launch.offset;
        size_t left = launch.global - item / launch.local * launch.local;
        size_t expected = (launch.in_place ? (size_t)launch.step : i) * launch.scale +
                          launch.global + 10000 * (left < launch.local ? left : launch.local);
        wrong += values[i] != (int)(item < launch.global ? expected : i);
    }
    CHECK_EQUAL(wrong, 0);
    clReleaseMemObject(out);
    clReleaseMemObject(other);
}

static const struct launch usual = {0, 2048, 64, 3, 5, false};

static void check_unusual_launches(cl_kernel kernel)
{
    static const struct launch launches[] = {
        {0, 2048, 64, 4, 5, false}, {0, 2048, 64, 3, 5, true},  {0, 2048, 64, 3, -6, true},
        {0, 1024, 64, 3, 5, false}, {0, 2048, 32, 3, 5, false}, {7, 2048, 64, 3, 5, false},
        {0, 2050, 64, 3, 5, false},
    };
    for (size_t i = 0; i < COUNT_OF(launches); i++)
        check_launch(kernel, launches[i]);
    check_launch(kernel, usual);
}

static int count_logged(const char *test, const char *setting, const char *part)
{
    return harness_count_output(test, (const char *[]){"WEFT_LOG=1", setting, NULL}, part);
}

CHILD_TEST(many_local_sizes)
{
    cl_kernel kernel = harness_kernel(source, "k", NULL);
    for (size_t local = 1; local <= 20; local++)
        check_launch(kernel, (struct launch){local % 2, local * 100, local, 3, 5, false});
    clReleaseKernel(kernel);
}

TEST(first_variants_are_few)
{
    CHECK_EQUAL(count_logged("many_local_sizes", "WEFT_TIER=1", "compiled kernel"), 5);
}

CHILD_TEST(each_launch_once)
{
    cl_kernel kernel = harness_kernel(source, "k", "-cl-std=CL3.0");
    check_launch(kernel, usual);
    check_unusual_launches(kernel);
    clReleaseKernel(kernel);
}

TEST(forced_specialisation_is_right)
{
    CHECK_EQUAL(count_logged("each_launch_once", "WEFT_TIER=2", "specialised kernel"), 8);
}

// Sends the driver's log to a file, and returns its path.
static const char *capture_log(void)
{
    static char path[512];
    snprintf(path, sizeof path, "%s/log-%d", harness_scratch(), getpid());
    CHECK(freopen(path, "w", stderr) && !setvbuf(stderr, NULL, _IONBF, 0));
    return path;
}

static bool has_logged(const char *path, const char *part)
{
    char *log = harness_read_file(path);
    bool found = strstr(log, part);
    free(log);
    return found;
}

CHILD_TEST(runs_until_specialised)
{
    const char *log = capture_log();
    cl_kernel kernel = harness_kernel(source, "k", "-cl-std=CL3.0");
    check_launch(kernel, usual);
    cl_mem out = harness_buffer(COUNT * sizeof(int), NULL);
    cl_mem in = harness_buffer(COUNT * sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, in);
    while (!has_logged(log, "specialise")) {
        for (cl_char step = 0; step < 100; step++) {
            SET_ARGUMENT(kernel, 3, step);
            harness_run(kernel, usual.global, usual.local);
        }
    }
    // The step kept changing, and the scale did not.
    CHECK(has_logged(log, "specialised kernel k on 1 values, its global size, disjoint buffers"));
    check_unusual_launches(kernel);
    clReleaseMemObject(out);
    clReleaseMemObject(in);
    clReleaseKernel(kernel);
}

TEST(a_hot_kernel_is_specialised_and_later_processes_start_with_that)
{
    count_logged("runs_until_specialised", NULL, "weft:");
    CHECK_EQUAL(count_logged("each_launch_once", NULL, "specialised kernel k on 1 values"), 1);
    CHECK_EQUAL(count_logged("each_launch_once", "WEFT_TIER=1", "specialised"), 0);
}

// Lanes would gather, and wait for the longest walk. The rivals also lay out `trail` differently.
static const char walk_source[] =
    "kernel void walk(global int *sums, global const int *parents)\n"
    "{\n"
    "    int trail[32], depth = 0;\n"
    "    for (int node = get_global_id(0); node; node = parents[node])\n"
    "        trail[depth++] = node * node ^ node >> 3;\n"
    "    sums[get_global_id(0)] += depth ? trail[depth / 2] : 1;\n"
    "}\n";

static int walk(int item)
{
    int depth = item ? 32 - __builtin_clz(item) : 0, node = item >> depth / 2;
    return depth ? node * node ^ node >> 3 : 1;
}

CHILD_TEST(runs_until_tried)
{
    const char *log = capture_log();
    static int parents[COUNT], sums[COUNT];
    for (int i = 0; i < COUNT; i++)
        parents[i] = i / 2;
    cl_kernel kernel = harness_kernel(walk_source, "walk", NULL);
    cl_mem out = harness_buffer(sizeof sums, sums), in = harness_buffer(sizeof parents, parents);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, in);
    unsigned launches = 0;

    for (int after = 0; after < 10; after += has_logged(log, "the search for kernel walk") ||
                                             has_logged(log, "which won before"),
             launches++)
        harness_run(kernel, COUNT, 0);
    harness_read(out, sizeof sums, sums);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += (unsigned)sums[i] != launches * walk(i);
    CHECK_EQUAL(wrong, 0);
    puts(has_logged(log, "which won before") ? "it remembered" : "it started afresh");
    clReleaseMemObject(out);
    clReleaseMemObject(in);
    clReleaseKernel(kernel);
}

TEST(each_work_item_runs_once_throughout_a_trial_and_later_processes_have_its_verdict)
{
    CHECK_EQUAL(count_logged("runs_until_tried", "WEFT_THREADS=2", "it started afresh"), 1);
    CHECK_EQUAL(count_logged("runs_until_tried", "WEFT_THREADS=2", "it remembered"), 1);
}

CHILD_TEST(makes_kernels_before_it_launches)
{
    const char *log = capture_log();
    cl_program program =
        harness_program("kernel void first(global int *out) { out[get_global_id(0)] = 1; }"
                        "kernel void second(global int *out) { out[get_global_id(0)] = 2; }",
                        NULL);
    cl_kernel kernels[2];
    CHECK_CL(clCreateKernelsInProgram(program, 2, kernels, NULL));
    while (!has_logged(log, "compiled kernel second"))
        usleep(1000);
    CHECK(!ftruncate(fileno(stderr), 0) && !fseek(stderr, 0, SEEK_SET));
    cl_mem out = harness_buffer(COUNT * sizeof(int), NULL);
    SET_ARGUMENT(kernels[1], 0, out);
    harness_run(kernels[1], COUNT, 0);
    int values[COUNT];
    harness_read(out, sizeof values, values);
    CHECK_EQUAL(values[COUNT - 1], 2);
    CHECK(!has_logged(log, "compiled kernel"));
    clReleaseMemObject(out);
    clReleaseKernel(kernels[0]);
    clReleaseKernel(kernels[1]);
    clReleaseProgram(program);
}

TEST(kernels_are_compiled_ahead_of_their_launch)
{
    count_logged("makes_kernels_before_it_launches", "WEFT_THREADS=2", "weft:");
}
