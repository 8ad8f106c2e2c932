// Ways in which an access could slip past its check, or a legal one be taken for a stray.
#include "tests/api/rig.h"

#define KERNEL "kernel void increment(global int *out, global int *in, long n)"

enum { INNER_ITEMS = 64 };

static cl_mem part_of(cl_mem buffer, size_t first, size_t count)
{
    cl_buffer_region region = {first * sizeof(int), count * sizeof(int)};
    return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

// One work-item runs past the end of a sub-buffer, unless its write is stopped.
static void check_stopped(const char *source, const char *options, cl_long n)
{
    static const char *const modes[] = {"guard", "fail", "drop"};
    for (unsigned i = 0; i < COUNT_OF(modes); i++) {
        char all[64];
        snprintf(all, sizeof all, "%s -weft-bounds=%s", options, modes[i]);
        struct rig *rig = rig_open_with(source, all);
        cl_mem whole = rig_buffer(rig, 7), inner = part_of(whole, 0, INNER_ITEMS);
        CHECK_EQUAL(RUN(rig, .out = inner, .fault = n, .items = 1),
                    i < 2 ? CL_OUT_OF_RESOURCES : CL_COMPLETE);
        for (int at = INNER_ITEMS; at < INNER_ITEMS + 20; at++)
            CHECK_EQUAL(rig_peek(rig, whole, at), 7);
        RELEASE(inner, whole);
        rig_close(rig);
    }
}

TEST(pointer_variables_of_a_debug_build)
{
    check_stopped(KERNEL "{ while (n--) *out++ = 5; }", "-g", 80);
    check_stopped(KERNEL "{ global int *row = out + n - 1; row[0] = 5; }", "-g", 80);
}

TEST(a_counter_that_wraps)
{
    check_stopped(KERNEL "{ uint i = n; do out[i + 1] = 5; while (++i < (uint)(n >> 32)); }", "",
                  100L << 32 | UINT32_MAX);
}

// Runs one work-item over a buffer of sevens, and returns its first word.
static int result_of(const char *source, cl_long n)
{
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem out = rig_buffer(rig, 0), in = rig_buffer(rig, 7);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .fault = n, .items = 1), CL_COMPLETE);
    int result = rig_peek(rig, out, 0);
    RELEASE(out, in);
    rig_close(rig);
    return result;
}

TEST(a_struct_that_is_passed_by_value)
{
    static const char source[] =
        "struct row { int v[8]; };\n"
        "__attribute__((noinline, pure)) int get(struct row r, int j) { return r.v[j & 7]; "
        "}\n" KERNEL "{ struct row t[2], u[2]; for (int i = 0; i < 16; i++) t[i / 8].v[i % 8] = "
        "u[i / 8].v[i % 8] = in[i];"
        "  *out = 1 + get(t[n], *in) + get(u[n], *in); }";
    CHECK_EQUAL(result_of(source, 1), 15);
    CHECK_EQUAL(result_of(source, 2), 1);
}

TEST(a_false_equality_of_scalars)
{
    CHECK_EQUAL(result_of(KERNEL
                          "{ if (n == 1) out[1] = 1; else out[get_global_id(0) * n] = in[*in]; }",
                          2),
                7);
}

TEST(a_loop_whose_bounds_are_loaded)
{
    static const char source[] =
        KERNEL "{ int sum = 0; for (int j = in[0]; j < in[1] + n; j++) sum += in[j]; *out = sum; }";
    CHECK_EQUAL(result_of(source, ITEMS - 7), 7 * (ITEMS - 7));
    CHECK_EQUAL(result_of(source, ITEMS - 6), 7 * (ITEMS - 7));
}

TEST(a_pointer_from_memory_that_ends_where_another_buffer_starts)
{
    struct rig *rig = rig_open_with(
        "__attribute__((noinline, pure)) int last(global int *end) { return end[-1]; }\n" KERNEL
        "{ global int *ends[] = {out + 64, in + 64}; *in = last(ends[n]); }",
        NULL);
    cl_mem whole = rig_buffer(rig, 7);
    cl_mem first = part_of(whole, 0, INNER_ITEMS),
           second = part_of(whole, INNER_ITEMS, INNER_ITEMS);
    rig_fill(rig->queue, first, 3, 0, INNER_ITEMS * sizeof(int));
    CHECK_EQUAL(RUN(rig, .out = first, .in = second, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, second, 0), 3);
    RELEASE(first, second, whole);
    rig_close(rig);
}

TEST(a_sub_buffer_reaches_all_of_an_argument_that_holds_it)
{
    struct rig *rig = rig_open_with(KERNEL "{ out[n] = 5; }", NULL);
    cl_mem whole = rig_buffer(rig, 7), inner = part_of(whole, INNER_ITEMS, INNER_ITEMS);
    cl_mem next = part_of(whole, 0, INNER_ITEMS);
    CHECK_EQUAL(RUN(rig, .out = inner, .in = whole, .fault = -1, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, whole, INNER_ITEMS - 1), 5);
    CHECK_EQUAL(RUN(rig, .out = inner, .in = next, .fault = -2, .items = 1), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_peek(rig, whole, INNER_ITEMS - 2), 7);
    CHECK_EQUAL(RUN(rig, .out = inner, .in = whole, .fault = ITEMS - INNER_ITEMS, .items = 1),
                CL_OUT_OF_RESOURCES);
    RELEASE(inner, next, whole);
    rig_close(rig);
}

TEST(stores_of_components_heal_those_alone)
{
    struct rig *rig =
        rig_open_with("#define V ((global int4 *)out)[get_global_id(0)]\n" KERNEL
                      "{ V.x = 1; V.hi = (int2)(3, 4); }\n"
                      "kernel void spoil(global int *out, global int *in, long n) { out[n] = 1; }",
                      NULL);
    cl_mem out = rig_buffer(rig, 7);
    int word;
    CHECK_EQUAL(RUN(rig, .name = "spoil", .out = out, .fault = ITEMS), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(RUN(rig, .out = out, .items = ITEMS / 4), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 4), 1);
    CHECK_EQUAL(rig_peek(rig, out, 7), 4);
    CHECK_EQUAL(clEnqueueReadBuffer(rig->queue, out, CL_TRUE, 5 * sizeof word, sizeof word, &word,
                                    0, NULL, NULL),
                CL_OUT_OF_RESOURCES);
    RELEASE(out);
    rig_close(rig);
}

TEST(a_shift_that_is_too_long_for_the_index)
{
    check_stopped(KERNEL
                  "{ for (long j = 0; j < n + out[0]; j++) out[(int)(j << n) + out[1] + 60] = 5; }",
                  "", 33);
}

TEST(an_index_that_wraps_within_a_tile)
{
    struct rig *rig =
        rig_open_with("#define AT ((long)((uint)get_global_id(0) + (uint)n) - n)\n" KERNEL
                      "{ out[get_global_id(0)] = in[AT]; }\n"
                      "kernel void put(global int *out, global int *in, long n) { out[AT] = 1; }",
                      NULL);
    cl_mem out = rig_buffer(rig, 1), in = rig_buffer(rig, 7);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .fault = UINT32_MAX - 5), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 5), 7);
    CHECK_EQUAL(rig_peek(rig, out, 6), 0);
    CHECK_EQUAL(RUN(rig, .name = "put", .out = out, .fault = UINT32_MAX - 5, .items = 16),
                CL_OUT_OF_RESOURCES);
    RELEASE(out, in);
    rig_close(rig);
}

TEST(a_guarded_write_after_a_stray_read)
{
    CHECK_EQUAL(result_of(KERNEL "{ int own[8]; for (int i = 0; i < 8; i++) own[i] = in[i];"
                                 "  int x = own[n]; if (n < 8) own[n] = 3; *out = x + own[*in]; }",
                          9),
                7);
}

TEST(an_aligned_struct_that_is_passed_on)
{
    static const char source[] =
        "struct __attribute__((aligned(64))) row { int v[32]; };\n"
        "#define CALLED __attribute__((noinline, pure))\n"
        "CALLED int get(struct row r, int j) { return r.v[j & 31]; }\n"
        "CALLED int twice(struct row r, int j) { return get(r, j) + get(r, j + 1); }\n" KERNEL
        "{ struct row r; for (int i = 0; i < 32; i++) r.v[i] = in[i]; *out = twice(r, n) + "
        "twice(r, *in); }";
    CHECK_EQUAL(result_of(source, 2), 28);
}

TEST(a_sub_buffer_over_shared_memory_reaches_all_of_its_parent)
{
    struct rig *rig = rig_open_with(KERNEL "{ out[n] = 5; }", NULL);
    void *shared = clSVMAlloc(rig->context, 0, BYTES, 0);
    cl_mem whole = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, BYTES, shared, NULL);
    cl_mem inner = part_of(whole, 0, INNER_ITEMS);
    CHECK_EQUAL(RUN(rig, .out = inner, .fault = ITEMS - 1, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, whole, ITEMS - 1), 5);
    CHECK_EQUAL(RUN(rig, .out = inner, .fault = ITEMS, .items = 1), CL_OUT_OF_RESOURCES);
    RELEASE(inner, whole);
    clSVMFree(rig->context, shared);
    rig_close(rig);
}
