// Grid-stride loops that get a work-item for each index, and those that only nearly may.
#include "tests/api/rig.h"

enum { COUNT = 50000, GLOBAL = 256, LOCAL = 64 };

#define LOOP "for (int i = get_global_id(0); i < n; i += get_global_size(0)) "

static const char *const widened[] = {
    LOOP "out[i] = in[i] + i;",
    LOOP "{ if (in[i] & 1) continue; for (int j = 0; j < 3; j++) out[i] += in[i] * j; }",
    "uint step = get_num_groups(0) * get_local_size(0);"
    "for (ulong i = get_group_id(0) * get_local_size(0) + get_local_id(0); n > i; i += step) "
    "out[i] ^= 5;",
    ("for (long i = get_global_id(0); i < 49999; i += get_global_size(0))"
     "    out[i] = in[i + 1] - in[0];"),
};

static const char *const kept[] = {
    LOOP "out[i] = get_local_id(0);",
    LOOP "out[i] = get_global_size(0);",
    LOOP "out[i] = i < 256 ? 1 : out[i - 256] + 1;",
    LOOP "out[i & 255] += in[i];",
    LOOP "{ if (in[i] % 64 == 0) break; out[i] = 1; }",
    LOOP "{ if (in[i] % 64 == 0) return; out[i] = 1; }",
    "int sum = 0;" LOOP "out[i] = sum += in[i];",
    "int seen[4] = {0};" LOOP "out[i] = seen[in[i] & 3]++;",
    "int id = get_global_id(0); for (int i = id; i < n; i += get_global_size(0)) out[i] = id;",
    ("int i = get_global_id(0); for (; i < n; i += get_global_size(0)) out[i] = 1;"
     "out[i - 256] = i;"),
    "for (int i = get_global_id(0); i < n; out[i - 256] = i) i += get_global_size(0);",
    "for (int i = get_global_id(0); i < n; i += 2 * get_global_size(0)) out[i] = 1;",
    "for (int i = get_global_id(0); i <= n - 1; i += get_global_size(0)) out[i] = 1;",
    "for (int i = get_global_id(0); i < n; i += (uchar)get_global_size(0) + 512) out[i] = 1;",
};

static void run_both_ways(const char *body)
{
    char source[512];
    snprintf(source, sizeof source,
             "kernel void test(global int *out, global const int *in, int n) { %s }", body);
    static int in[COUNT], results[2][COUNT];
    for (int i = 0; i < COUNT; i++)
        in[i] = (int)((unsigned)i * 2654435761U >> 9);
    // Without bounds there is no footprint, and so the range stays as it is.
    for (int i = 0; i < 2; i++) {
        cl_kernel kernel = harness_kernel(source, "test", i ? "-weft-bounds=off" : NULL);
        cl_mem buffers[] = {harness_buffer(sizeof in, NULL), harness_buffer(sizeof in, in)};
        SET_ARGUMENT(kernel, 0, buffers[0]);
        SET_ARGUMENT(kernel, 1, buffers[1]);
        SET_ARGUMENT(kernel, 2, (int){COUNT});
        harness_run(kernel, GLOBAL, LOCAL);
        harness_read(buffers[0], sizeof in, results[i]);
        RELEASE(buffers[0], buffers[1]);
        CHECK_CL(clReleaseKernel(kernel));
    }
    CHECK_THAT(!memcmp(results[0], results[1], sizeof in), "%s", body);
}

CHILD_TEST(widened)
{
    for (size_t i = 0; i < COUNT_OF(widened); i++)
        run_both_ways(widened[i]);
}

CHILD_TEST(kept)
{
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        run_both_ways(kept[i]);
}

#define SETTINGS(...)                                                                              \
    (const char *[])                                                                               \
    {                                                                                              \
        "WEFT_CPU_CACHE=64", "WEFT_LOG=1", __VA_ARGS__, NULL                                       \
    }

TEST(a_loop_of_independent_iterations_gets_a_work_item_for_each)
{
    CHECK_EQUAL(harness_count_output("widened", SETTINGS("WEFT_TIER=1"), "for each index"),
                COUNT_OF(widened));
    CHECK_EQUAL(harness_count_output("widened", SETTINGS("WEFT_TIER=2"), " grid-stride"),
                COUNT_OF(widened));
}

TEST(any_other_loop_keeps_its_range)
{
    CHECK_EQUAL(harness_count_output("kept", SETTINGS("WEFT_TIER=1"), "for each index"), 0);
}
