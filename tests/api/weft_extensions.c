// The extensions of CL/cl_weft.h.
#include "tests/api/rig.h"

#include <unistd.h>

TEST(a_queue_keeps_its_failures_until_they_are_drained)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 0), out = rig_buffer(rig, 0), next = rig_buffer(rig, 0);
    clGetCommandQueueFailuresWEFT_fn get = EXTENSION(clGetCommandQueueFailuresWEFT);
    cl_failure_weft failures[3];
    cl_ulong roots[2];
    cl_uint count = 9;
    CHECK_CL(get(rig->queue, CL_FALSE, 0, NULL, &count));
    CHECK_EQUAL(count, 0);
    for (int i = 0; i < 2; i++) {
        CHECK(RUN(rig, .out = out, .in = in, .fault = 1) < 0);
        CHECK(RUN(rig, .out = next, .in = out) < 0);
        roots[i] = rig_range_root(out, 0, BYTES);
    }
    CHECK(roots[0] != roots[1]);
    for (int i = 0; i < 2; i++) {
        CHECK_CL(get(rig->queue, i == 1, 1, failures, &count));
        CHECK_EQUAL(count, 2);
        CHECK_EQUAL(rig_failure_number(failures[0], CL_FAILURE_ID_WEFT), roots[0]);
    }
    CHECK_CL(get(rig->queue, CL_TRUE, 3, failures, &count));
    CHECK(count == 1 && !failures[1]);
    CHECK_EQUAL(rig_failure_number(failures[0], CL_FAILURE_ID_WEFT), roots[1]);
    CHECK_CL(get(rig->queue, CL_FALSE, 0, NULL, &count));
    CHECK_EQUAL(count, 0);
    CHECK_CODE(get(rig->queue, CL_FALSE, 1, NULL, &count), CL_INVALID_VALUE);
    CHECK_CODE(EXTENSION(clGetMemObjectFailureWEFT)(out, 1, BYTES, failures), CL_INVALID_VALUE);
    RELEASE(in, out, next);
    rig_close(rig);
}

static cl_event launch_indirectly(struct rig *rig, cl_mem out, cl_mem in, cl_mem counts)
{
    cl_kernel kernel = rig_kernel(rig, "increment", out, in, 0);
    cl_event event;
    CHECK_CL(EXTENSION(clEnqueueNDRangeKernelIndirectWEFT)(
        rig->queue, kernel, 1, NULL, &(size_t){16}, counts, 8, 0, NULL, &event));
    CHECK_CL(clReleaseKernel(kernel));
    return event;
}

TEST(an_indirect_launch_reads_its_counts_when_it_runs)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 2), out = rig_buffer(rig, 0), counts = rig_buffer(rig, 0);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event producer = LAUNCH(rig, .out = counts, .in = in, .after = gate);
    cl_event event = launch_indirectly(rig, out, in, counts);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_EQUAL(rig_end(event) | rig_end(producer) | rig_end(gate), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 47), 3);
    CHECK_EQUAL(rig_peek(rig, out, 48), 0);
    RELEASE(in, out, counts);
    rig_close(rig);
}

TEST(failed_counts_skip_the_launch_and_a_zero_count_is_empty)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 2), out = rig_buffer(rig, 0), counts = rig_buffer(rig, 0);
    CHECK(RUN(rig, .out = counts, .in = in, .fault = 1) < 0);
    CHECK_EQUAL(rig_end(launch_indirectly(rig, out, in, counts)), CL_OUT_OF_RESOURCES);
    cl_ulong root = rig_range_root(counts, 0, BYTES);
    CHECK_EQUAL(rig_range_root(out, 0, BYTES), root);
    rig_fill(rig->queue, counts, 0, 8, 4);
    CHECK_EQUAL(rig_end(launch_indirectly(rig, out, in, counts)), CL_COMPLETE);
    CHECK_EQUAL(rig_range_root(out, 0, BYTES), root);

    clEnqueueNDRangeKernelIndirectWEFT_fn launch = EXTENSION(clEnqueueNDRangeKernelIndirectWEFT);
    cl_kernel kernel = rig_kernel(rig, "increment", out, in, 0);
    size_t local = 4;
    CHECK_CODE(launch(rig->queue, kernel, 1, NULL, NULL, counts, 0, 0, NULL, NULL),
               CL_INVALID_WORK_GROUP_SIZE);
    CHECK_CODE(launch(rig->queue, kernel, 1, NULL, &local, counts, 2, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK_CODE(launch(rig->queue, kernel, 1, NULL, &local, counts, BYTES, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK_CL(clReleaseKernel(kernel));
    RELEASE(in, out, counts);
    rig_close(rig);
}

static cl_view_weft view_of(struct rig *rig, cl_mem buffer, cl_view_flags_weft flags,
                            cl_int expected)
{
    cl_int code;
    cl_view_weft view =
        EXTENSION(clCreateViewWEFT)(rig->queue, buffer, flags, 8, 64, 0, NULL, &code);
    CHECK_CODE(code, expected);
    return view;
}

TEST(a_view_shares_the_bytes_and_outlives_the_buffer)
{
    struct rig *rig = rig_open();
    cl_mem buffer = rig_buffer(rig, 6);
    int *mapped =
        clEnqueueMapBuffer(rig->queue, buffer, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    cl_view_weft view = view_of(rig, buffer, CL_VIEW_NO_COPY_WEFT, CL_SUCCESS);
    const int *bytes = EXTENSION(clGetViewBytesWEFT)(view, NULL);
    CHECK(bytes == mapped + 2);
    cl_int code;
    CHECK(!EXTENSION(clGetViewWritableBytesWEFT)(view, &code));
    CHECK_CODE(code, CL_INVALID_OPERATION);
    RELEASE(buffer);
    cl_mem successor = rig_buffer(rig, 9);
    CHECK_EQUAL(bytes[15], 6);
    CHECK_CL(EXTENSION(clReleaseViewWEFT)(view));
    RELEASE(successor);
    rig_close(rig);
}

TEST(writing_to_a_view_makes_a_private_copy)
{
    struct rig *rig = rig_open();
    cl_mem buffer = rig_buffer(rig, 6), in = rig_buffer(rig, 0);
    cl_view_weft view = view_of(rig, buffer, 0, CL_SUCCESS),
                 shared = view_of(rig, buffer, 0, CL_SUCCESS);
    int *copy = EXTENSION(clGetViewWritableBytesWEFT)(view, NULL);
    CHECK_EQUAL(copy[15], 6);
    copy[0] = 1;
    CHECK_EQUAL(rig_peek(rig, buffer, 2), 6);
    CHECK(EXTENSION(clGetViewWritableBytesWEFT)(view, NULL) == copy);

    CHECK(RUN(rig, .out = buffer, .in = in, .fault = 1) < 0);
    CHECK(EXTENSION(clGetViewBytesWEFT)(view, NULL) == copy);
    CHECK(!EXTENSION(clGetViewBytesWEFT)(shared, NULL));
    CHECK(!view_of(rig, buffer, 0, CL_OUT_OF_RESOURCES));
    CHECK_CL(EXTENSION(clReleaseViewWEFT)(view));
    CHECK_CL(EXTENSION(clReleaseViewWEFT)(shared));
    RELEASE(buffer, in);
    rig_close(rig);
}

static cl_ulong pool_figure(cl_pool_info_weft name)
{
    cl_ulong value = 0;
    CHECK_CL(EXTENSION(clGetPoolInfoWEFT)(harness_context(), name, sizeof value, &value, NULL));
    return value;
}

TEST(pools_count_reuse_and_trim)
{
    const size_t size = (9 << 20) + 1;
    cl_context context = harness_context();
    CHECK_CL(EXTENSION(clTrimPoolWEFT)(context, 0));
    cl_ulong used = pool_figure(CL_POOL_USED_BYTES_WEFT),
             mapped = pool_figure(CL_POOL_MAPPED_BYTES_WEFT);
    cl_mem buffer = clCreateBuffer(context, 0, size, NULL, NULL);
    CHECK_EQUAL(pool_figure(CL_POOL_USED_BYTES_WEFT), used + size);
    cl_ulong grown = pool_figure(CL_POOL_MAPPED_BYTES_WEFT);
    CHECK(grown >= mapped + (10 << 20));
    RELEASE(buffer);
    buffer = clCreateBuffer(context, 0, size + 4096, NULL, NULL);
    CHECK(pool_figure(CL_POOL_MAPPED_BYTES_WEFT) < grown + (1 << 20));
    RELEASE(buffer);
    CHECK_CL(EXTENSION(clTrimPoolWEFT)(context, 0));
    CHECK_EQUAL(pool_figure(CL_POOL_IDLE_BYTES_WEFT), 0);
    CHECK_EQUAL(pool_figure(CL_POOL_MAPPED_BYTES_WEFT), mapped);
    CHECK(pool_figure(CL_POOL_PEAK_MAPPED_BYTES_WEFT) >= grown);
}

TEST(persistent_memory_has_its_exact_size_and_outlasts_idle_memory)
{
    const size_t size = (9 << 20) + 1;
    cl_context context = harness_context();
    CHECK_CODE(EXTENSION(clSetPoolModeWEFT)(context, 7), CL_INVALID_VALUE);
    CHECK_CL(EXTENSION(clSetPoolModeWEFT)(context, CL_POOL_MODE_PERSISTENT_WEFT));
    RELEASE(clCreateBuffer(context, 0, size, NULL, NULL));
    cl_ulong persistent = pool_figure(CL_POOL_PERSISTENT_BYTES_WEFT);
    CHECK(persistent >= size && persistent <= size + (128 << 10));
    RELEASE(clCreateBuffer(context, 0, size, NULL, NULL));
    CHECK_CL(EXTENSION(clSetPoolModeWEFT)(context, CL_POOL_MODE_DEFAULT_WEFT));
    RELEASE(clCreateBuffer(context, 0, 64 << 20, NULL, NULL));
    while (pool_figure(CL_POOL_IDLE_BYTES_WEFT) >= 64 << 20)
        usleep(50000);
    CHECK_EQUAL(pool_figure(CL_POOL_PERSISTENT_BYTES_WEFT), persistent);
    CHECK_CL(EXTENSION(clTrimPoolWEFT)(context, 0));
    CHECK_EQUAL(pool_figure(CL_POOL_PERSISTENT_BYTES_WEFT), 0);
}
