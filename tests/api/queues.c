// Order, progress and callbacks, and that a launch runs each work-item exactly once.
#include "tests/api/rig.h"

#include <CL/cl_weft_khronos.h>
#include <pthread.h>
#include <sched.h>

static const char counting[] =
    "#define INDEX ((get_global_id(2) - 3) * get_global_size(1) + get_global_id(1) - 2) \\\n"
    "    * get_global_size(0) + get_global_id(0) - 1\n"
    "kernel void merged(global int *visits) { visits[INDEX] += 1; }\n"
    "kernel void grouped(global int *visits) { barrier(0); visits[INDEX] += get_local_size(0) > 0; "
    "}\n";

static void check_visits(cl_kernel kernel, const size_t global[3], const size_t *local)
{
    size_t count = global[0] * global[1] * global[2], right = 0;
    cl_mem buffer = harness_buffer((count + 1) * sizeof(int), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    for (int i = 0; i < 3; i++)
        CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 3, (size_t[]){1, 2, 3}, global,
                                        local, 0, NULL, NULL));
    int *visits = malloc((count + 1) * sizeof *visits);
    harness_read(buffer, (count + 1) * sizeof *visits, visits);
    for (size_t i = 0; i < count; i++)
        right += visits[i] == 3;
    CHECK_THAT(right == count && !visits[count], "%zu x %zu x %zu: %zu are right", global[0],
               global[1], global[2], right);
    free(visits);
    RELEASE(buffer);
}

TEST(each_work_item_runs_once)
{
    static const size_t shapes[][3] = {{1, 1, 1},      {1000003, 1, 1}, {1, 70001, 1},
                                       {1, 1, 70001},  {509, 521, 1},   {3, 5, 9001},
                                       {131072, 3, 2}, {65, 33, 17}};
    static const size_t locals[][3] = {{1, 1, 1}, {7, 3, 2}, {256, 1, 1}, {16, 16, 1}};
    for (int grouped = 0; grouped < 2; grouped++) {
        cl_kernel kernel =
            harness_kernel(counting, grouped ? "grouped" : "merged", "-cl-std=CL3.0");
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            check_visits(kernel, shapes[i], NULL);
            for (size_t j = 0; j < COUNT_OF(locals); j++)
                check_visits(kernel, shapes[i], locals[j]);
        }
        CHECK_CL(clReleaseKernel(kernel));
    }
}

TEST(bad_ranges_get_the_specified_errors)
{
    struct rig *rig = rig_open();
    cl_kernel kernel = rig_kernel(rig, "increment", NULL, NULL, 0);
    const size_t huge = (size_t)1 << 40;
    const struct {
        cl_uint dimensions;
        size_t offset[2], global[2], local[2];
        cl_int code;
    } cases[] = {
        {0, {0}, {1}, {1}, CL_INVALID_WORK_DIMENSION},
        {1, {0}, {10}, {4}, CL_INVALID_WORK_GROUP_SIZE},
        {1, {0}, {10}, {0}, CL_INVALID_WORK_GROUP_SIZE},
        {2, {0}, {128, 128}, {128, 128}, CL_INVALID_WORK_GROUP_SIZE},
        {1, {0}, {8192}, {8192}, CL_INVALID_WORK_ITEM_SIZE},
        {1, {(size_t)-2}, {4}, {1}, CL_INVALID_GLOBAL_OFFSET},
        {2, {0}, {huge, huge}, {1, 1}, CL_INVALID_GLOBAL_WORK_SIZE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_CODE(clEnqueueNDRangeKernel(rig->queue, kernel, cases[i].dimensions, cases[i].offset,
                                          cases[i].global, cases[i].local, 0, NULL, NULL),
                   cases[i].code);
    CHECK_CL(clReleaseKernel(kernel));
    rig_close(rig);
}

TEST(a_flushed_or_unblocked_command_needs_no_further_call)
{
    struct rig *rig = rig_open();
    static volatile int values[ITEMS];
    cl_mem in = rig_buffer(rig, 1);
    cl_mem out = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, BYTES, (void *)values, NULL);
    cl_event first = LAUNCH(rig, .name = "accumulate", .out = out, .in = in, .items = 1);
    CHECK_CL(clFlush(rig->queue));
    while (values[0] != 1)
        sched_yield();
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event second =
        LAUNCH(rig, .name = "accumulate", .out = out, .in = in, .items = 1, .after = gate);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    while (values[0] != 2)
        sched_yield();
    CHECK_EQUAL(rig_end(first) | rig_end(second) | rig_end(gate), CL_COMPLETE);
    cl_event polled = LAUNCH(rig, .out = out, .in = in);
    while (rig_status(polled) != CL_COMPLETE)
        sched_yield();
    CHECK_CL(clReleaseEvent(polled));
    RELEASE(in, out);
    rig_close(rig);
}

// The first kernel ends only after the wait on another queue has returned.
TEST(a_thread_that_waits_runs_nothing_unrelated)
{
    struct rig *rig = rig_open_with("kernel void increment(global int *out, volatile global int "
                                    "*in, long spin) { while (spin && !*in) {} *out = 1; }",
                                    NULL);
    int *flag = clSVMAlloc(rig->context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
    *flag = 0;
    cl_mem in = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, 4, flag, NULL);
    cl_mem first = rig_buffer(rig, 0), second = rig_buffer(rig, 0);
    cl_command_queue other = rig_queue(rig, 0);
    cl_event spinner = LAUNCH(rig, .out = first, .in = in, .fault = 1, .items = 1, .queue = other);
    CHECK_EQUAL(RUN(rig, .out = second, .in = in, .items = 1), CL_COMPLETE);
    *(volatile int *)flag = 1;
    CHECK_EQUAL(rig_end(spinner), CL_COMPLETE);
    CHECK_CL(clReleaseCommandQueue(other));
    RELEASE(in, first, second);
    clSVMFree(rig->context, flag);
    rig_close(rig);
}

TEST(out_of_order_commands_pass_a_blocked_one_but_not_a_barrier)
{
    struct rig *rig = rig_open();
    cl_command_queue queue = rig_queue(rig, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem in = rig_buffer(rig, 1), middle = rig_buffer(rig, 0), out = rig_buffer(rig, 0);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event blocked = LAUNCH(rig, .out = middle, .in = in, .after = gate, .queue = queue);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .queue = queue), CL_COMPLETE);
    CHECK_CL(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    cl_event last = LAUNCH(rig, .out = out, .in = middle, .queue = queue);
    CHECK_EQUAL(rig_status(last), CL_QUEUED);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_EQUAL(rig_end(last) | rig_end(blocked) | rig_end(gate), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 0), 3);
    CHECK_CL(clReleaseCommandQueue(queue));
    RELEASE(in, middle, out);
    rig_close(rig);
}

TEST(deep_queues_drain_beside_each_other)
{
    enum { DEPTH = 100000 };
    struct rig *rig = rig_open();
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_command_queue queues[2];
    cl_mem buffers[2];
    for (int side = 0; side < 2; side++) {
        queues[side] = rig_queue(rig, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        buffers[side] = clCreateBuffer(rig->context, 0, DEPTH * sizeof(int), NULL, NULL);
        for (int i = 0; i < DEPTH; i++)
            CHECK_CL(clEnqueueFillBuffer(queues[side], buffers[side], &i, sizeof i, i * sizeof i,
                                         sizeof i, 1, &gate, NULL));
    }
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int side = 1; side >= 0; side--) {
        CHECK_CL(clFinish(queues[side]));
        CHECK_EQUAL(rig_peek(rig, buffers[side], DEPTH - 1), DEPTH - 1);
        CHECK_CL(clReleaseCommandQueue(queues[side]));
    }
    CHECK_EQUAL(rig_end(gate), CL_COMPLETE);
    rig_release(buffers, 2);
    rig_close(rig);
}

struct belongings {
    cl_command_queue queue;
    cl_mem buffer;
    atomic_int status;
};

static void release_all(cl_event event, cl_int status, void *data)
{
    struct belongings *belongings = data;
    CHECK_CL(clReleaseEvent(event));
    CHECK_CL(clReleaseCommandQueue(belongings->queue));
    RELEASE(belongings->buffer);
    belongings->status = status;
}

static void note_destruction(cl_context context, void *destroyed)
{
    (void)context;
    *(atomic_bool *)destroyed = true;
}

TEST(objects_may_be_released_in_use_and_from_the_callback_of_a_failed_event)
{
    struct rig *rig = rig_open();
    atomic_bool destroyed = false;
    CHECK_CL(clSetContextDestructorCallback(rig->context, note_destruction, &destroyed));
    struct belongings belongings = {rig->queue, rig_buffer(rig, 0), CL_QUEUED};
    cl_mem in = rig_buffer(rig, 0);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event event = LAUNCH(rig, .out = belongings.buffer, .in = in, .fault = 1, .after = gate);
    CHECK_CL(clReleaseEvent(LAUNCH(rig, .out = in, .in = in)));
    CHECK_CL(clSetEventCallback(event, CL_COMPLETE, release_all, &belongings));
    RELEASE(in);
    CHECK_CL(clReleaseProgram(rig->program));
    CHECK_CL(clReleaseContext(rig->context));
    CHECK(!destroyed);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clReleaseEvent(gate));
    while (!destroyed)
        sched_yield();
    CHECK_EQUAL(belongings.status, CL_OUT_OF_RESOURCES);
    free(rig);
}

enum { THREADS = 4, LAUNCHES = 2000 };

struct crowd {
    struct rig *rig;
    cl_mem sum, one;
    atomic_int next_style;
};

static void *add_many_times(void *argument)
{
    struct crowd *crowd = argument;
    int style = crowd->next_style++;
    for (int i = 1; i <= LAUNCHES; i++) {
        cl_event event =
            LAUNCH(crowd->rig, .name = "accumulate", .out = crowd->sum, .in = crowd->one);
        if (style == 0 || i % 97 == 0)
            CHECK_CL(clWaitForEvents(1, &event));
        if (style == 1 && i % 3 == 0)
            CHECK_CL(clFinish(crowd->rig->queue));
        if (style == 2)
            CHECK_CL(clFlush(crowd->rig->queue));
        CHECK_CL(clReleaseEvent(event));
    }
    return NULL;
}

TEST(many_threads_share_one_queue)
{
    struct rig *rig = rig_open();
    struct crowd crowd = {rig, rig_buffer(rig, 0), rig_buffer(rig, 1), 0};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, add_many_times, &crowd);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    CHECK_EQUAL(rig_peek(rig, crowd.sum, ITEMS - 1), THREADS * LAUNCHES);
    RELEASE(crowd.sum, crowd.one);
    rig_close(rig);
}

TEST(the_order_and_the_ranges_hold_on_one_thread_and_on_many)
{
    harness_check_child("many_threads_share_one_queue", (const char *[]){"WEFT_THREADS=1", NULL});
    harness_check_child("many_threads_share_one_queue", (const char *[]){"WEFT_THREADS=9", NULL});
    harness_check_child("each_work_item_runs_once", (const char *[]){"WEFT_THREADS=13", NULL});
}

typedef cl_int record_launch(cl_command_buffer_khr, cl_command_queue, const cl_properties *,
                             cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *,
                             cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *,
                             cl_mutable_command_khr *);
typedef cl_int update_commands(cl_command_buffer_khr, cl_uint, const cl_uint *, const void **);

static cl_int set_fault(cl_command_buffer_khr buffer, cl_mutable_command_khr launch, cl_long fault)
{
    update_commands *update =
        clGetExtensionFunctionAddressForPlatform(harness_platform(), "clUpdateMutableCommandsKHR");
    cl_mutable_dispatch_arg_khr argument = {2, sizeof fault, &fault};
    cl_mutable_dispatch_config_0_9_5 config = {
        .command = launch, .num_args = 1, .arg_list = &argument};
    return update(buffer, 1, &(cl_uint){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_0_9_5},
                  (const void *[]){&config});
}

TEST(a_command_buffer_replays_changes_and_fails_like_its_commands)
{
    struct rig *rig = rig_open();
    record_launch *record =
        clGetExtensionFunctionAddressForPlatform(harness_platform(), "clCommandNDRangeKernelKHR");
    cl_command_queue queue = rig_queue(rig, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem in = rig_buffer(rig, 1), middle = rig_buffer(rig, 0), sum = rig_buffer(rig, 0);
    cl_command_buffer_khr buffer = EXTENSION(clCreateCommandBufferKHR)(
        1, &queue, (cl_properties[]){CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0},
        NULL);
    cl_kernel kernels[] = {rig_kernel(rig, "increment", middle, in, 0),
                           rig_kernel(rig, "accumulate", sum, middle, 0)};
    cl_mutable_command_khr launches[2];
    for (int i = 0; i < 2; i++) {
        CHECK_CL(record(buffer, NULL, NULL, kernels[i], 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL,
                        NULL, &launches[i]));
        CHECK_CL(clReleaseKernel(kernels[i]));
    }
    CHECK_CL(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    for (int i = 1; i <= 3; i++) {
        cl_event event;
        CHECK_CL(set_fault(buffer, launches[0], i == 3));
        CHECK_CL(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, &event));
        cl_ulong root = rig_event_root(event);
        CHECK_EQUAL(root, rig_range_root(sum, 0, BYTES));
        CHECK_EQUAL(rig_end(event), i == 3 ? WAIT_LIST_ERROR : CL_COMPLETE);
        CHECK_EQUAL(rig_peek(rig, sum, 5), i == 3 ? CL_OUT_OF_RESOURCES : 2 * i);
    }
    CHECK_CL(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    CHECK_CL(clReleaseCommandQueue(queue));
    RELEASE(in, middle, sum);
    rig_close(rig);
}
