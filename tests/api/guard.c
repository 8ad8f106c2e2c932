// The default mode, for each way to give a kernel memory. bounds.c has each kind of access.
#include "tests/api/rig.h"

static const char source[] =
    "#define KERNEL(name) kernel void name(global int *out, global int *in, long n)\n"
    "#define ID ((long)get_global_id(0))\n"
    "KERNEL(put) { out[ID + n] = 1; }\n"
    "KERNEL(get) { out[ID] = in[ID + n]; }\n" // line 4
    "KERNEL(stencil) { out[ID] = in[ID - 1] + in[ID] + in[ID + 1]; }\n"
    "KERNEL(pixels) { uchar4 p = vload4(0, (global uchar *)in + 3 * ID + n);"
    " out[ID] = p.x + p.y + p.z + p.w; }\n"
    "kernel void table(global int *out, constant int *in, long n) { out[ID] = in[ID + n]; }\n"
    "#define CALLED __attribute__((noinline))\n"
    "CALLED int fetch(global int *from, long at) { return from[at]; }\n" // line 9
    "CALLED void store(global int *to, long at) { to[at] = 1; }\n"
    "CALLED void store_own(int *to, long at) { to[at] = 1; }\n"
    "KERNEL(called_get) { out[ID] = fetch(in + 1, ID + n - 1); }\n"
    "KERNEL(called_again) { out[ID] = fetch(in, ID + n); }\n"
    "KERNEL(called_put) { store(out + 1, ID + n - 1); }\n"
    "KERNEL(called_own) { int own[4] = {0}; store_own(own, n); out[ID] = own[ID & 3]; }\n";

static cl_int run(struct rig *rig, const char *name, cl_mem out, cl_mem in, cl_long n)
{
    return RUN(rig, .name = name, .out = out, .in = in, .fault = n);
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

// The output of a child that passes, to free().
static char *output_of(const char *test, const char *setting)
{
    struct harness_outcome outcome = harness_spawn(test, (const char *[]){setting, NULL});
    CHECK_THAT(outcome.status == 0, "%s ended with %d: %s", test, outcome.status, outcome.output);
    return outcome.output;
}

// `inner` holds ITEMS sevens, and has more of them on both sides.
static void check_both_edges(struct rig *rig, cl_mem inner)
{
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(run(rig, "stencil", out, inner, 0), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 0), 14);
    CHECK_EQUAL(rig_peek(rig, out, 1), 21);
    CHECK_EQUAL(rig_peek(rig, out, ITEMS - 1), 14);
    CHECK_EQUAL(run(rig, "table", out, inner, 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, ITEMS - 1), 0);
    CHECK_EQUAL(run(rig, "put", inner, NULL, 1), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "at offset 1024 of a 1024-byte buffer, by work-item (255, 0");
    CHECK_EQUAL(run(rig, "put", inner, NULL, -1), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "at offset -4 of a 1024-byte buffer, by work-item (0, 0");
    RELEASE(out);
}

CHILD_TEST(stray_from_each_kind_of_buffer)
{
    struct rig *rig = rig_open_with(source, NULL);
    static int host[3 * ITEMS];
    for (size_t i = 0; i < COUNT_OF(host); i++)
        host[i] = 7;
    cl_mem whole = clCreateBuffer(rig->context, CL_MEM_COPY_HOST_PTR, sizeof host, host, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){BYTES, BYTES}, NULL);
    check_both_edges(rig, part);
    CHECK_EQUAL(rig_peek(rig, whole, ITEMS - 1), 7);
    CHECK_EQUAL(rig_peek(rig, whole, (size_t)2 * ITEMS), 7);
    cl_mem wrapped = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, BYTES, host + ITEMS, NULL);
    check_both_edges(rig, wrapped);
    CHECK(host[ITEMS - 1] == 7 && host[(size_t)2 * ITEMS] == 7);
    // The first of a slab has unmapped addresses before it, and the others have neighbours.
    cl_mem pooled[3] = {rig_buffer(rig, 7), rig_buffer(rig, 7), rig_buffer(rig, 7)};
    for (size_t i = 0; i < COUNT_OF(pooled); i++)
        check_both_edges(rig, pooled[i]);
    RELEASE(whole, part, wrapped, pooled[0], pooled[1], pooled[2]);
    rig_close(rig);
}

TEST(sub_buffers_host_pointers_and_pooled_buffers_have_their_own_bounds)
{
    free(output_of("stray_from_each_kind_of_buffer", NULL));
}

static cl_int run_shared(struct rig *rig, const char *name, int *out, int *in, cl_long n)
{
    cl_kernel kernel = rig_kernel(rig, name, NULL, NULL, n);
    cl_event event;
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, out));
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 1, in));
    CHECK_CL(
        clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){16}, NULL, 0, NULL, &event));
    CHECK_CL(clReleaseKernel(kernel));
    return rig_end(event);
}

CHILD_TEST(stray_from_shared_memory)
{
    struct rig *rig = rig_open_with(source, NULL);
    int *block = clSVMAlloc(rig->context, 0, BYTES, 0), system[32] = {0};
    for (int i = 0; i < ITEMS; i++)
        block[i] = i + 1;
    CHECK_EQUAL(run_shared(rig, "get", system, block + 100, -100), CL_COMPLETE);
    CHECK_EQUAL(system[0], 1);
    CHECK_EQUAL(run_shared(rig, "get", system, block + 100, -101), CL_COMPLETE);
    CHECK(system[0] == 0 && system[1] == 1);
    CHECK_EQUAL(run_shared(rig, "put", system + 16, NULL, -8), CL_COMPLETE);
    CHECK_EQUAL(run_shared(rig, "put", block + ITEMS, NULL, -16), CL_COMPLETE);
    CHECK_EQUAL(run_shared(rig, "put", block + 100, NULL, -100), CL_COMPLETE);
    CHECK_EQUAL(run_shared(rig, "put", block + 100, NULL, -101), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(run_shared(rig, "put", block + ITEMS, NULL, -15), CL_OUT_OF_RESOURCES);
    clSVMFree(rig->context, block);
    rig_close(rig);
}

TEST(a_pointer_into_shared_memory_is_bounded_by_its_allocation)
{
    char *output = output_of("stray_from_shared_memory", NULL);
    CHECK_EQUAL(count_of(output, "got zero"), 1);
    free(output);
}

// As a colour conversion reads four bytes of each three-byte pixel.
CHILD_TEST(straddle_each_end)
{
    struct rig *rig = rig_open_with(source, NULL);
    static unsigned char host[3 * ITEMS + 2];
    memset(host, 10, sizeof host);
    cl_mem in = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, sizeof host - 2, host + 1, NULL);
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(run(rig, "pixels", out, in, 0), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, ITEMS - 2), 40);
    CHECK_EQUAL(rig_peek(rig, out, ITEMS - 1), 30);
    CHECK_EQUAL(run(rig, "pixels", out, in, -3), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 0), 10);
    CHECK_EQUAL(rig_peek(rig, out, 1), 40);
    RELEASE(in, out);
    rig_close(rig);
}

TEST(a_read_that_straddles_an_end_keeps_its_bytes_inside_and_is_not_reported)
{
    harness_check_child("straddle_each_end", (const char *[]){"WEFT_BOUNDS=drop", NULL});
    char *output = output_of("straddle_each_end", NULL);
    CHECK_EQUAL(count_of(output, "weft:"), 0);
    free(output);
}

CHILD_TEST(stray_in_called_functions)
{
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem in = rig_buffer(rig, 7), out = rig_buffer(rig, 0);
    CHECK_EQUAL(run(rig, "called_get", out, in, 1), CL_COMPLETE);
    CHECK(rig_peek(rig, out, ITEMS - 2) == 7 && rig_peek(rig, out, ITEMS - 1) == 0);
    CHECK_EQUAL(run(rig, "called_again", out, in, -1), CL_COMPLETE);
    CHECK_EQUAL(run(rig, "called_put", out, NULL, 0), CL_COMPLETE);
    CHECK_EQUAL(run(rig, "called_put", out, NULL, 1), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "outside argument 0 (out)\n  at offset 1024 of a 1024-byte");
    CHECK_CONTAINS(rig->last_report, "line 10: CALLED void store(");
    CHECK_EQUAL(run(rig, "called_own", out, NULL, 3), CL_COMPLETE);
    CHECK_EQUAL(run(rig, "called_own", out, NULL, 4), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "outside private array own\n  at offset 16 of a 16-byte");
    RELEASE(in, out);
    rig_close(rig);
}

TEST(a_function_that_stays_a_call_takes_its_bounds_along)
{
    char *output = output_of("stray_in_called_functions", NULL);
    CHECK_EQUAL(count_of(output, "got zero"), 1); // though two kernels have the line
    CHECK_CONTAINS(output, "line 9: CALLED int fetch(");
    free(output);
}

CHILD_TEST(stray_again_and_again)
{
    struct rig *rigs[] = {rig_open_with(source, NULL), rig_open_with(source, NULL)};
    for (size_t i = 0; i < 8; i++) {
        struct rig *rig = rigs[i % 2];
        cl_mem in = rig_buffer(rig, 7);
        cl_mem out = clCreateBuffer(rig->context, 0, sizeof(int) << 20, NULL, NULL);
        size_t items = i < 2 ? ITEMS : (size_t)1 << (6 + 2 * i);
        CHECK_EQUAL(RUN(rig, .name = "get", .out = out, .in = in, .fault = 1, .items = items),
                    CL_COMPLETE);
        CHECK_EQUAL(rig_peek(rig, out, items - 1), 0);
        CHECK_EQUAL(rig->reports, 0);
        RELEASE(in, out);
    }
    rig_close(rigs[0]);
    rig_close(rigs[1]);
}

TEST(a_stray_read_is_reported_once_for_its_line_in_each_program)
{
    // That setting gives each size a variant of its own.
    char *output = output_of("stray_again_and_again", "WEFT_TIER=2");
    CHECK_EQUAL(count_of(output, "weft:"), 2);
    CHECK_EQUAL(count_of(output, "weft: kernel get got zero from a read of 4 bytes outside "
                                 "argument 1 (in)\n  at offset 1024 of a 1024-byte buffer\n"
                                 "  line 4: KERNEL(get)"),
                2);
    free(output);
}

CHILD_TEST(stray_for_ever)
{
    struct rig *rig =
        rig_open_with("kernel void increment(global int *out, volatile global int *in,"
                      " long n) { while (!in[n + get_global_id(0)]) {} *out = 1; }",
                      NULL);
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    CHECK_EQUAL(run(rig, NULL, out, in, ITEMS), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "WEFT_TIMEOUT");
    RELEASE(in, out);
    rig_close(rig);
}

TEST(a_loop_of_stray_reads_times_out)
{
    free(output_of("stray_for_ever", "WEFT_TIMEOUT=0.1"));
}

TEST(a_read_through_a_null_argument_fails)
{
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(run(rig, "get", out, NULL, 0), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "read of 4 bytes outside argument 1 (in)\n  at offset ");
    CHECK_CONTAINS(rig->last_report, " of a null pointer");
    RELEASE(out);
    rig_close(rig);
}

TEST(a_failed_write_names_its_place_and_the_way_on)
{
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem out = rig_buffer(rig, 0);
    cl_event event = LAUNCH(rig, .name = "put", .out = out, .fault = 1);
    CHECK_EQUAL(rig_failure_number(rig_event_failure(event), CL_FAILURE_KIND_WEFT),
                CL_FAILURE_BOUNDS_WEFT);
    CHECK_EQUAL(rig_failure_number(rig_event_failure(event), CL_FAILURE_LINE_WEFT), 3);
    CHECK_EQUAL(rig_failure_number(rig_event_failure(event), CL_FAILURE_OFFSET_WEFT), BYTES);
    CHECK_CONTAINS(rig->last_report, "\n  WEFT_BOUNDS=drop ");
    CHECK(rig_end(event) < 0);
    RELEASE(out);
    rig_close(rig);
}
