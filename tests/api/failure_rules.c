// The rules of docs/failures.md, one after another.
#include "tests/api/rig.h"

#include <malloc.h>
#include <sys/resource.h>

static cl_mem failed_buffer(struct rig *rig)
{
    cl_mem in = rig_buffer(rig, 0), out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .fault = 1), CL_OUT_OF_RESOURCES);
    RELEASE(in);
    return out;
}

TEST(rule_1_the_analysis_refines_what_is_declared)
{
    struct rig *rig =
        rig_open_with("kernel void increment(global int *out, global int *in, long fault)\n"
                      "{ out[get_global_id(0) + (fault << 45)] = in[get_global_id(0)] + 1; }",
                      NULL);
    cl_mem in = rig_buffer(rig, 4), out = rig_buffer(rig, 0);
    CHECK(RUN(rig, .out = out, .in = in, .fault = 1) < 0);
    CHECK_EQUAL(rig_peek(rig, in, 0), 4);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 9), 5);
    RELEASE(in, out);
    rig_close(rig);
}

static void do_nothing(void *arguments)
{
    (void)arguments;
}

static cl_int run_native(struct rig *rig, cl_mem first, cl_mem second)
{
    cl_mem buffers[] = {first, second};
    const void *places[] = {&buffers[0], &buffers[1]};
    cl_event event;
    CHECK_CL(clEnqueueNativeKernel(rig->queue, do_nothing, buffers, sizeof buffers, 2, buffers,
                                   places, 0, NULL, &event));
    return rig_end(event);
}

TEST(rule_1_without_an_analysis_the_flags_decide)
{
    struct rig *rig = rig_open();
    cl_mem failed = failed_buffer(rig), both = rig_buffer(rig, 1);
    cl_mem input = clCreateBuffer(rig->context, CL_MEM_READ_ONLY, BYTES, NULL, NULL);
    CHECK_EQUAL(run_native(rig, failed, input), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_range_root(input, 0, BYTES), 0);
    CHECK_EQUAL(run_native(rig, failed, both), CL_OUT_OF_RESOURCES);
    CHECK(rig_range_root(both, 0, BYTES) != 0);
    RELEASE(failed, both, input);
    rig_close(rig);
}

TEST(rule_2_only_the_bytes_of_a_sub_buffer_fail)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 0), whole = rig_buffer(rig, 7);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){256, 128}, NULL);
    CHECK_EQUAL(RUN(rig, .out = part, .in = in, .fault = 1, .items = 32), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_peek(rig, whole, 63), 7);
    CHECK_EQUAL(rig_peek(rig, whole, 64), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_peek(rig, whole, 95), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_peek(rig, whole, 96), 7);
    RELEASE(in, whole, part);
    rig_close(rig);
}

TEST(rule_2_an_abandoned_command_fails)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 0), out = rig_buffer(rig, 0);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event event = LAUNCH(rig, .out = out, .in = in, .after = gate);
    CHECK_CL(clReleaseEvent(gate));
    CHECK_EQUAL(rig_failure_number(rig_event_failure(event), CL_FAILURE_KIND_WEFT),
                CL_FAILURE_ABANDONED_WEFT);
    CHECK(rig_end(event) < 0);
    CHECK_EQUAL(rig_peek(rig, out, 0), CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, "released unset");
    RELEASE(in, out);
    rig_close(rig);
}

TEST(rule_2_a_launch_without_memory_fails)
{
    struct rig *rig =
        rig_open_with("kernel void increment(global int *out, global int *in, long unused) {\n"
                      "    int table[1L << 34];\n"
                      "    table[in[0]] = 1; barrier(CLK_LOCAL_MEM_FENCE); *out = table[in[1]];\n"
                      "}",
                      NULL);
    cl_mem in = rig_buffer(rig, 0), out = rig_buffer(rig, 0);
    cl_kernel kernel = rig_kernel(rig, "increment", out, in, 0);
    size_t items = 4096; // 256 TiB in all, which is more than an address space
    CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL));
    CHECK_EQUAL(rig_peek(rig, out, 0), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_failure_number(rig_range_failure(out, 0, BYTES), CL_FAILURE_KIND_WEFT),
                CL_FAILURE_NO_MEMORY_WEFT);
    CHECK_CL(clReleaseKernel(kernel));
    RELEASE(in, out);
    rig_close(rig);
}

// So large an offset needs code that was not made ahead, and a new compiler needs descriptors.
CHILD_TEST(launch_without_descriptors)
{
    struct rig *rig = rig_open_with(
        "kernel void increment(global int *out, global int *in, long unused) { *out = 5; }", NULL);
    cl_mem out = rig_buffer(rig, 0);
    cl_kernel kernel = rig_kernel(rig, "increment", out, NULL, 0);
    size_t offset = (size_t)1 << 40, one = 1;
    CHECK_CL(clUnloadPlatformCompiler(harness_platform()));
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, &offset, &one, NULL, 0, NULL, NULL));
    setrlimit(RLIMIT_NOFILE, &limit);
    CHECK_EQUAL(rig_peek(rig, out, 0), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_failure_number(rig_range_failure(out, 0, BYTES), CL_FAILURE_KIND_WEFT),
                CL_FAILURE_CODE_GENERATION_WEFT);
    CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, &offset, &one, NULL, 0, NULL, NULL));
    CHECK_EQUAL(rig_peek(rig, out, 0), 5);
    CHECK_CL(clReleaseKernel(kernel));
    RELEASE(out);
    rig_close(rig);
}

TEST(rule_2_a_launch_without_code_fails)
{
    harness_check_child("launch_without_descriptors", NULL);
}

TEST(rule_3_readers_are_skipped_with_the_same_root)
{
    struct rig *rig = rig_open();
    cl_mem failed = failed_buffer(rig), second = rig_buffer(rig, 0), third = rig_buffer(rig, 0);
    cl_command_queue other = rig_queue(rig, 0);
    cl_ulong root = rig_range_root(failed, 0, BYTES);
    cl_event event = LAUNCH(rig, .out = second, .in = failed, .queue = other);
    CHECK_EQUAL(rig_event_root(event), root);
    CHECK_EQUAL(rig_end(event), CL_OUT_OF_RESOURCES);
    for (int i = 0; i < 20; i++)
        CHECK_CL(clEnqueueCopyBuffer(rig->queue, second, third, 0, 0, BYTES, 0, NULL, NULL));
    CHECK(RUN(rig, .name = "accumulate", .out = second, .in = third) < 0);
    CHECK_EQUAL(rig_range_root(third, 0, BYTES), root);

    char names[1024], expected[1024] = "";
    for (int i = 0; i < 16; i++)
        strcat(expected, i < 15 ? "copy\n" : "accumulate\n");
    cl_failure_weft failure = rig_range_failure(third, 0, BYTES);
    CHECK_CL(EXTENSION(clGetFailureInfoWEFT)(failure, CL_FAILURE_SKIPPED_COMMANDS_WEFT,
                                             sizeof names, names, NULL));
    CHECK(!strcmp(names, expected));
    CHECK_EQUAL(rig_failure_number(failure, CL_FAILURE_SKIPPED_COUNT_WEFT), 22);
    CHECK_CL(clReleaseCommandQueue(other));
    RELEASE(failed, second, third);
    rig_close(rig);
}

TEST(rule_4_wait_lists_pass_failure_and_queue_order_does_not)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), first = rig_buffer(rig, 0), waiting = rig_buffer(rig, 0),
           following = rig_buffer(rig, 0);
    cl_event fault = LAUNCH(rig, .out = first, .in = in, .fault = 1);
    cl_event waiter = LAUNCH(rig, .out = waiting, .in = in, .after = fault);
    cl_event marker;
    CHECK_CL(clEnqueueMarkerWithWaitList(rig->queue, 0, NULL, &marker));
    CHECK_EQUAL(RUN(rig, .out = following, .in = in), CL_COMPLETE);
    CHECK_EQUAL(rig_end(marker), CL_COMPLETE);
    CHECK_EQUAL(rig_end(waiter), WAIT_LIST_ERROR);
    CHECK_EQUAL(rig_range_root(waiting, 0, BYTES), rig_event_root(fault));
    CHECK_EQUAL(rig_peek(rig, following, 0), 2);
    CHECK_EQUAL(RUN(rig, .out = following, .in = in, .after = fault), WAIT_LIST_ERROR);
    CHECK(rig_end(fault) < 0);
    RELEASE(in, first, waiting, following);
    rig_close(rig);
}

TEST(rule_5_writes_heal_exactly_what_they_cover)
{
    struct rig *rig = rig_open();
    cl_mem buffer = failed_buffer(rig), healthy = rig_buffer(rig, 3);
    static const int zeros[ITEMS];
    CHECK_CL(clEnqueueWriteBuffer(rig->queue, buffer, CL_TRUE, 1, 3, zeros, 0, NULL, NULL));
    rig_fill(rig->queue, buffer, 0, 8, 4);
    CHECK_CL(clEnqueueCopyBuffer(rig->queue, healthy, buffer, 0, 16, 2, 0, NULL, NULL));
    CHECK_CL(clEnqueueWriteBufferRect(rig->queue, buffer, CL_TRUE, (size_t[]){2, 3, 0},
                                      (size_t[]){0, 0, 0}, (size_t[]){2, 2, 1}, 8, 0, 0, 0, zeros,
                                      0, NULL, NULL));
    void *mapped = clEnqueueMapBuffer(rig->queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                      38, 1, 0, NULL, NULL, NULL);
    CHECK_CL(clEnqueueUnmapMemObject(rig->queue, buffer, mapped, 0, NULL, NULL));
    char found[41] = "";
    for (size_t i = 0; i < 40; i++)
        found[i] = rig_range_root(buffer, i, 1) ? 'x' : '.';
    CHECK_CONTAINS(found, "x...xxxx....xxxx..xxxxxxxx..xxxxxx..xx.x");
    RELEASE(buffer, healthy);
    rig_close(rig);
}

TEST(rule_5_a_kernel_heals_what_it_writes)
{
    struct rig *rig = rig_open();
    cl_mem buffer = failed_buffer(rig), in = rig_buffer(rig, 3);
    CHECK(RUN(rig, .name = "accumulate", .out = buffer, .in = in) < 0);
    CHECK_EQUAL(RUN(rig, .out = buffer, .in = in, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, buffer, 0), 4);
    CHECK_EQUAL(rig_peek(rig, buffer, 1), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(RUN(rig, .out = buffer, .in = in), CL_COMPLETE);
    CHECK_EQUAL(rig_range_root(buffer, 0, BYTES), 0);
    RELEASE(buffer, in);
    rig_close(rig);
}

struct hold {
    cl_mem buffer;
    atomic_int *phase;
};

static void hold_until_told(void *arguments)
{
    atomic_int *phase = ((struct hold *)arguments)->phase;
    *phase = 1;
    while (*phase != 2)
        continue;
}

TEST(rule_5_an_earlier_success_does_not_clear_a_later_failure)
{
    struct rig *rig = rig_open();
    cl_command_queue other = rig_queue(rig, 0);
    cl_mem in = rig_buffer(rig, 0);
    cl_mem out = clCreateBuffer(rig->context, CL_MEM_WRITE_ONLY, BYTES, NULL, NULL);
    atomic_int phase = 0;
    struct hold hold = {out, &phase};
    const void *place = &hold.buffer;
    CHECK_CL(clEnqueueNativeKernel(other, hold_until_told, &hold, sizeof hold, 1, &out, &place, 0,
                                   NULL, NULL));
    CHECK_CL(clFlush(other));
    while (phase != 1)
        continue;
    CHECK(RUN(rig, .out = out, .in = in, .fault = 1) < 0);
    phase = 2;
    CHECK_CL(clFinish(other));
    CHECK_EQUAL(rig_peek(rig, out, 0), CL_OUT_OF_RESOURCES);
    CHECK_CL(clReleaseCommandQueue(other));
    RELEASE(in, out);
    rig_close(rig);
}

TEST(rule_5_a_recycled_allocation_is_healthy)
{
    struct rig *rig = rig_open();
    RELEASE(failed_buffer(rig));
    cl_mem buffers[4];
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = clCreateBuffer(rig->context, 0, BYTES, NULL, NULL);
        CHECK_EQUAL(rig_range_root(buffers[i], 0, BYTES), 0);
    }
    rig_release(buffers, COUNT_OF(buffers));
    rig_close(rig);
}

TEST(rule_6_failed_bytes_are_not_delivered)
{
    struct rig *rig = rig_open();
    cl_mem buffer = failed_buffer(rig), healthy = rig_buffer(rig, 3);
    int value = 77;
    cl_event event;
    cl_int code;
    CHECK_CODE(clEnqueueReadBuffer(rig->queue, buffer, CL_TRUE, 0, 4, &value, 0, NULL, NULL),
               CL_OUT_OF_RESOURCES);
    CHECK(
        !clEnqueueMapBuffer(rig->queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &code));
    CHECK_CODE(code, CL_OUT_OF_RESOURCES);
    CHECK_CL(clEnqueueReadBuffer(rig->queue, buffer, CL_FALSE, 0, 4, &value, 0, NULL, &event));
    CHECK_CODE(clEnqueueReadBuffer(rig->queue, healthy, CL_TRUE, 0, 4, &value, 1, &event, NULL),
               WAIT_LIST_ERROR);
    CHECK_EQUAL(rig_end(event), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(value, 77);
    RELEASE(buffer, healthy);
    rig_close(rig);
}

TEST(rule_7_cancelling_and_empty_launches_change_no_bytes)
{
    struct rig *rig = rig_open();
    cl_mem failed = failed_buffer(rig), in = rig_buffer(rig, 1), out = rig_buffer(rig, 5);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event first = LAUNCH(rig, .out = out, .in = in, .after = gate);
    cl_event second = LAUNCH(rig, .out = failed, .in = in, .after = first);
    CHECK_CL(clSetUserEventStatus(gate, -42));
    CHECK_EQUAL(rig_event_root(second), 0);
    CHECK_EQUAL(rig_end(second), WAIT_LIST_ERROR);
    CHECK_EQUAL(rig_end(first), WAIT_LIST_ERROR);
    CHECK_EQUAL(rig_end(gate), -42);
    for (int i = 0; i < 2; i++) {
        cl_kernel kernel = rig_kernel(rig, "increment", i ? failed : out, i ? in : failed, 0);
        cl_event event;
        CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){0}, NULL, 0, NULL,
                                        &event));
        CHECK_EQUAL(rig_end(event), CL_COMPLETE);
        CHECK_CL(clReleaseKernel(kernel));
    }
    CHECK_EQUAL(rig_peek(rig, out, 0), 5);
    CHECK_EQUAL(rig_peek(rig, failed, 0), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig->reports, 1);
    RELEASE(failed, in, out);
    rig_close(rig);
}

TEST(rule_8_a_root_is_reported_once_and_has_no_times)
{
    struct rig *rig = rig_open();
    cl_command_queue queue = rig_queue(rig, CL_QUEUE_PROFILING_ENABLE);
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    cl_event event = LAUNCH(rig, .out = out, .in = in, .fault = 1, .queue = queue);
    CHECK(RUN(rig, .out = in, .in = out, .queue = queue) < 0);
    CHECK_CL(clFinish(queue));
    CHECK_EQUAL(rig->reports, 1);
    CHECK_CONTAINS(rig->last_report, "kernel increment failed");
    cl_ulong time;
    CHECK_CODE(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL),
               CL_PROFILING_INFO_NOT_AVAILABLE);
    CHECK(rig_end(event) < 0);
    CHECK_CL(clReleaseCommandQueue(queue));
    RELEASE(in, out);
    rig_close(rig);
}

CHILD_TEST(fail_without_a_callback)
{
    cl_kernel kernel =
        harness_kernel("kernel void stray(global int *out) { *out = 1; }", "stray", NULL);
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), NULL));
    CHECK_CL(clEnqueueTask(harness_queue(), kernel, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    CHECK_CL(clReleaseKernel(kernel));
}

TEST(rule_8_without_a_callback_the_report_goes_to_standard_error)
{
    struct harness_outcome outcome = harness_spawn("fail_without_a_callback", NULL);
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output,
                   "weft: kernel stray failed: write of 4 bytes outside argument 0 (out)");
    CHECK_CONTAINS(outcome.output, "at offset 0 of a null pointer");
    free(outcome.output);
}

TEST(rule_9_roots_go_with_their_last_range_and_event)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    size_t before = 0;
    for (int i = 0; i < 2000; i++) {
        if (i == 200)
            before = mallinfo2().uordblks;
        CHECK(RUN(rig, .out = out, .in = in, .fault = 1) < 0);
    }
    // Each root has over 2 KiB, so keeping them would take over 3 MiB.
    CHECK(mallinfo2().uordblks < before + (512 << 10));
    RELEASE(in, out);
    rig_close(rig);
}
