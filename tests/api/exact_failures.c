// A launch fails only for failed bytes that it reads, and heals only the bytes that it writes.
#include "tests/api/rig.h"

static const char source[] =
    "#define KERNEL(name) kernel void name(global int *out, global int *in, long n)\n"
    "#define ID ((long)get_global_id(0))\n"
    "#define AGAIN ((volatile global int *)out)\n"
    "KERNEL(spoil) { out[ID] = 0; __builtin_trap(); }\n"
    "KERNEL(copy) { out[ID] = in[ID + n]; }\n"
    "KERNEL(put) { out[ID + n] = 1; }\n"
    "KERNEL(ends) { out[0] = out[n - 1] = 1; }\n"
    "KERNEL(strided) { out[ID * n] = 1; }\n"
    "KERNEL(one_byte) { ((global char *)out)[n] = 1; }\n"
    "KERNEL(bump) { out[ID]++; }\n"
    "KERNEL(count) { atomic_inc(out + n); }\n"
    "KERNEL(scatter) { out[in[ID]] = 1; }\n"
    "KERNEL(gather) { out[ID] = in[out[ID]]; }\n"
    "KERNEL(clear) { __builtin_memset(out + 1, 0, 4 * n); }\n"
    "KERNEL(move) { __builtin_memcpy(out, in, 4 * n); }\n"
    "KERNEL(wide) { out[ID] = vload4(0, in + n).x; }\n"
    "KERNEL(through) { out[ID] = 6; barrier(CLK_GLOBAL_MEM_FENCE); out[ID] = in[ID] + 1; }\n"
    "KERNEL(sum) { AGAIN[ID] = 0; for (int k = 0; k < n; k++) AGAIN[ID] += in[k]; }\n"
    "KERNEL(speak) { printf(\"it ran\\n\"); out[ID] = in[ID]; }\n"
    "KERNEL(wait) { if (ID) while (!AGAIN[0]) {} else AGAIN[0] = in[0]; }\n"
    "KERNEL(trap) { out[n] = 1; if (in[0]) __builtin_trap(); }\n"
    "kernel void fetch(global int *out, read_only image2d_t in, long n)\n"
    "{ out[ID] = read_imagei(in, (int2)(ID, n)).x; }\n"
    "kernel void paint(write_only image2d_t out, global int *in, long n)\n"
    "{ write_imagei(out, (int2)(ID, n), (int4)(8)); }\n";

static const char *const modes[] = {"-weft-bounds=guard", "-weft-bounds=off", "-weft-bounds=drop",
                                    "-weft-bounds=fail"};

static void in_modes(size_t count, void (*check)(struct rig *rig))
{
    for (size_t i = 0; i < count; i++) {
        struct rig *rig = rig_open_with(source, modes[i]);
        check(rig);
        rig_close(rig);
    }
}

// `off` has no footprints, and the other two differ from `guard` only where a kernel strays.
#define EXACT_TEST(name, mode_count)                                                               \
    static void name(struct rig *rig);                                                             \
    TEST(name)                                                                                     \
    {                                                                                              \
        in_modes(mode_count, name);                                                                \
    }                                                                                              \
    static void name(struct rig *rig)

static cl_int run(struct rig *rig, const char *name, cl_mem out, cl_mem in, cl_long n, size_t items)
{
    return RUN(rig, .name = name, .out = out, .in = in, .fault = n, .items = items);
}

static cl_mem spoil(struct rig *rig, cl_mem buffer)
{
    CHECK_EQUAL(run(rig, "spoil", buffer, NULL, 0, 1), CL_OUT_OF_RESOURCES);
    return buffer;
}

static cl_mem failed_buffer(struct rig *rig)
{
    return spoil(rig, rig_buffer(rig, 0));
}

// Its first `count` integers are healthy, and hold `value`.
static cl_mem partly_failed(struct rig *rig, size_t count, int value)
{
    cl_mem buffer = failed_buffer(rig);
    rig_fill(rig->queue, buffer, value, 0, count * sizeof value);
    return buffer;
}

// An 'x' for each of the first 16 pieces of `size` bytes that has a failed byte.
static const char *picture(cl_mem buffer, size_t size)
{
    static char text[17];
    for (size_t i = 0; i < 16; i++)
        text[i] = rig_range_root(buffer, i * size, size) ? 'x' : '.';
    return text;
}

static void check_heals(struct rig *rig, const char *name, cl_long n, size_t items, size_t size,
                        const char *expected)
{
    cl_mem out = failed_buffer(rig), in = rig_buffer(rig, 5);
    CHECK_EQUAL(run(rig, name, out, in, n, items), CL_COMPLETE);
    CHECK_CONTAINS(picture(out, size), expected);
    RELEASE(out, in);
}

EXACT_TEST(bytes_that_a_launch_skips_stay_failed, 2)
{
    check_heals(rig, "ends", 16, 1, 4, ".xxxxxxxxxxxxxx.");
    check_heals(rig, "strided", 3, 4, 4, ".xx.xx.xx.xxxxxx");
    check_heals(rig, "one_byte", 6, 1, 1, "xxxxxx.xxxxxxxxx");
    check_heals(rig, "scatter", 0, 8, 4, "xxxxx.xxxxxxxxxx");
    check_heals(rig, "clear", 3, 1, 4, "x...xxxxxxxxxxxx");
    check_heals(rig, "move", 5, 1, 4, ".....xxxxxxxxxxx");
}

// As when an application's pool rounds a size up, and hands the block out again.
EXACT_TEST(failed_bytes_that_it_does_not_read_do_not_stop_it, 4)
{
    cl_mem block = partly_failed(rig, 250, 3), out = rig_buffer(rig, 0);
    cl_ulong root = rig_range_root(block, 0, BYTES);
    CHECK_EQUAL(run(rig, "bump", block, NULL, 0, 250), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, block, 249), 4);
    CHECK_EQUAL(run(rig, "copy", out, block, 50, 200), CL_COMPLETE);
    CHECK_EQUAL(run(rig, "copy", out, block, 51, 200), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_range_root(out, BYTES - 1, 1), root);
    CHECK_EQUAL(rig_failure_number(rig_range_failure(out, 0, 1), CL_FAILURE_SKIPPED_COUNT_WEFT), 1);
    CHECK_EQUAL(rig->reports, 1);
    RELEASE(block, out);
}

EXACT_TEST(the_data_decides_what_is_read, 2)
{
    cl_mem table = partly_failed(rig, 10, 3), inside = rig_buffer(rig, 9);
    cl_mem outside = rig_buffer(rig, 10);
    CHECK_EQUAL(run(rig, "gather", inside, table, 0, ITEMS), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, inside, ITEMS - 1), 3);
    CHECK_EQUAL(run(rig, "gather", outside, table, 0, ITEMS), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(run(rig, "count", table, NULL, 9, ITEMS), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, table, 9), 3 + ITEMS);
    CHECK_EQUAL(run(rig, "count", table, NULL, 10, ITEMS), CL_OUT_OF_RESOURCES);
    RELEASE(table, inside, outside);
}

EXACT_TEST(it_may_read_back_what_it_wrote, 4)
{
    cl_mem out = failed_buffer(rig), in = rig_buffer(rig, 2);
    CHECK_EQUAL(run(rig, "sum", out, in, 10, 12), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 11), 20);
    CHECK_CONTAINS(picture(out, 4), "............xxxx");
    RELEASE(out, in);
}

EXACT_TEST(a_buffer_may_be_passed_twice_or_in_parts, 2)
{
    cl_mem whole = failed_buffer(rig);
    CHECK_EQUAL(run(rig, "through", whole, whole, 0, 4), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, whole, 3), 7);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){128, 128}, NULL);
    CHECK_EQUAL(run(rig, "copy", part, whole, 0, 4), CL_COMPLETE);
    CHECK_CONTAINS(picture(whole, 16), ".xxxxxxx.xxxxxxx");
    CHECK_EQUAL(run(rig, "copy", part, whole, 0, 5), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(picture(whole, 16), ".xxxxxxxxxxxxxxx");
    RELEASE(whole, part);
}

TEST(an_access_that_strays_counts_only_for_its_bytes_inside)
{
    struct rig *rig = rig_open_with(source, "-weft-bounds=drop");
    cl_mem in = partly_failed(rig, ITEMS - 1, 3), out = failed_buffer(rig);
    CHECK_EQUAL(run(rig, "put", out, NULL, -2, 5), CL_COMPLETE);
    CHECK_CONTAINS(picture(out, 4), "...xxxxxxxxxxxxx");
    CHECK_EQUAL(run(rig, "wide", out, in, ITEMS, 1), CL_COMPLETE);
    CHECK_EQUAL(run(rig, "wide", out, in, ITEMS - 2, 1), CL_OUT_OF_RESOURCES);
    cl_mem short_in = clCreateBuffer(rig->context, CL_MEM_COPY_HOST_PTR, 8, (int[2]){1, 2}, NULL);
    CHECK_EQUAL(run(rig, "move", out, short_in, 4, 1), CL_COMPLETE);
    CHECK_CONTAINS(picture(out, 4), "....xxxxxxxxxxxx");
    RELEASE(in, out, short_in);
    rig_close(rig);
}

EXACT_TEST(images_are_followed_pixel_by_pixel, 2)
{
    cl_mem under = failed_buffer(rig), out = rig_buffer(rig, 0);
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                           .image_width = 8,
                           .image_height = 4,
                           .image_row_pitch = 256,
                           .buffer = under};
    cl_int code;
    cl_mem image = clCreateImage(rig->context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32}, &shape,
                                 NULL, &code);
    CHECK_CL(code);
    CHECK_EQUAL(run(rig, "paint", image, NULL, 0, 6), CL_COMPLETE);
    CHECK_CONTAINS(picture(under, 4), "......xxxxxxxxxx");
    CHECK_EQUAL(run(rig, "fetch", out, image, 0, 6), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 5), 8);
    CHECK_EQUAL(run(rig, "fetch", out, image, 0, 7), CL_OUT_OF_RESOURCES);
    RELEASE(image, under, out);
}

static cl_int run_shared(struct rig *rig, const char *name, int *out, int *in, cl_long n)
{
    cl_kernel kernel = rig_kernel(rig, name, NULL, NULL, n);
    cl_event event;
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, out));
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 1, in));
    CHECK_CL(clEnqueueTask(rig->queue, kernel, 0, NULL, &event));
    CHECK_CL(clReleaseKernel(kernel));
    return rig_end(event);
}

static bool has_failed(struct rig *rig, const int *pointer)
{
    cl_failure_weft failure = NULL;
    CHECK_CL(EXTENSION(clGetPointerFailureWEFT)(rig->context, pointer, sizeof *pointer, &failure));
    return rig_failure_number(failure, CL_FAILURE_ID_WEFT);
}

EXACT_TEST(shared_memory_is_followed_before_its_pointer_too, 2)
{
    int *block = clSVMAlloc(rig->context, 0, BYTES, 0), *other = clSVMAlloc(rig->context, 0, 4, 0);
    *other = 1;
    CHECK(run_shared(rig, "trap", block + 100, other, -10) < 0);
    CHECK(has_failed(rig, block + 90) && has_failed(rig, block + ITEMS - 1));
    CHECK_EQUAL(run_shared(rig, "put", block + 100, NULL, -5), CL_COMPLETE);
    CHECK(has_failed(rig, block + 94) && !has_failed(rig, block + 95));
    CHECK_EQUAL(run_shared(rig, "copy", other, block + ITEMS, 95 - ITEMS), CL_COMPLETE);
    CHECK(run_shared(rig, "copy", other, block + ITEMS, 94 - ITEMS) < 0);
    clSVMFree(rig->context, block);
    clSVMFree(rig->context, other);
}

EXACT_TEST(a_footprint_spares_the_bytes_before_a_pointer, 1)
{
    int *block = clSVMAlloc(rig->context, 0, BYTES, 0), *other = clSVMAlloc(rig->context, 0, 4, 0);
    *other = 1;
    CHECK(run_shared(rig, "trap", block + 100, other, 3) < 0);
    CHECK(!has_failed(rig, block + 99) && has_failed(rig, block + 100));
    clSVMFree(rig->context, block);
    clSVMFree(rig->context, other);
}

EXACT_TEST(a_failed_read_stops_groups_that_wait_for_it, 1)
{
    cl_mem in = failed_buffer(rig), flag = rig_buffer(rig, 0);
    rig_fill(rig->queue, in, 1, 4, 4);
    CHECK_EQUAL(run(rig, "wait", flag, in, 0, 1 << 20), CL_OUT_OF_RESOURCES);
    RELEASE(in, flag);
}

CHILD_TEST(launch_beside_failed_bytes)
{
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem failed = failed_buffer(rig), half = partly_failed(rig, ITEMS / 2, 0);
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(run(rig, "bump", half, NULL, 0, ITEMS / 2), CL_COMPLETE);
    CHECK_EQUAL(run(rig, "speak", out, failed, 0, 1), CL_OUT_OF_RESOURCES);
    RELEASE(failed, half, out);
    rig_close(rig);
}

TEST(footprints_and_wholly_failed_inputs_need_no_tracking)
{
    struct harness_outcome outcome =
        harness_spawn("launch_beside_failed_bytes", (const char *[]){"WEFT_LOG=1", NULL});
    CHECK_THAT(!outcome.status && !strstr(outcome.output, "tracked") &&
                   !strstr(outcome.output, "it ran"),
               "%s", outcome.output);
    free(outcome.output);
}

// Neighbouring threads clear bits of the same words.
CHILD_TEST(retry_over_a_large_buffer)
{
    const size_t count = (1 << 22) + 7;
    struct rig *rig = rig_open_with(source, NULL);
    cl_mem out = spoil(rig, clCreateBuffer(rig->context, 0, (count + 1) * 4, NULL, NULL));
    CHECK_EQUAL(run(rig, "put", out, NULL, 0, count), CL_COMPLETE);
    CHECK_EQUAL(rig_range_root(out, 0, count * 4), 0);
    CHECK(rig_range_root(out, count * 4, 1) != 0);
    RELEASE(out);
    rig_close(rig);
}

TEST(many_threads_heal_a_large_buffer)
{
    harness_check_child("retry_over_a_large_buffer", (const char *[]){"WEFT_THREADS=4", NULL});
}
