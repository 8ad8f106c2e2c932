// Code without checks runs only for launches that stay inside, however the launch came by that
// code.
#include "tests/api/rig.h"

#include <CL/cl_weft_khronos.h>
#include <unistd.h>

enum { UNTOUCHED = -1, ROOM = 2 * ITEMS };

static const char source[] =
    "#define ID ((long)get_global_id(0))\n"
    "kernel void increment(global int *out, global int *in, long n) { out[ID + n] = in[ID] + 1; }\n"
    "kernel void tiled(global int *out, local int *tile, long n)\n"
    "{ tile[get_local_id(0)] = 1; barrier(CLK_LOCAL_MEM_FENCE); out[ID] = tile[0]; }\n"
    "kernel void many(global int *out, global int *in, long n) {\n"
    "    if (ID == 0) out[n & 1023] = in[n >> 10 & 1023] + in[n >> 20 & 1023] +\n"
    "        in[n >> 30 & 1023] + in[n >> 40 & 1023];\n"
    "}\n";

// `out` is the start of `host`, so a write that passes its end shows there.
struct bench {
    _Alignas(128) int host[ROOM];
    struct rig *rig;
    cl_mem out, in;
};

static cl_mem start_of_host(struct bench *bench, size_t count)
{
    for (size_t i = 0; i < ROOM; i++)
        bench->host[i] = UNTOUCHED;
    return clCreateBuffer(bench->rig->context, CL_MEM_USE_HOST_PTR, count * sizeof(int),
                          bench->host, NULL);
}

static struct bench *open_bench(void)
{
    struct bench *bench = aligned_alloc(_Alignof(struct bench), sizeof *bench);
    bench->rig = rig_open_with(source, NULL);
    bench->out = start_of_host(bench, ITEMS);
    bench->in = clCreateBuffer(bench->rig->context, 0, sizeof bench->host, NULL, NULL);
    rig_fill(bench->rig->queue, bench->in, 4, 0, sizeof bench->host);
    return bench;
}

static void close_bench(struct bench *bench)
{
    RELEASE(bench->out, bench->in);
    rig_close(bench->rig);
    free(bench);
}

static void check_caught(struct bench *bench, cl_int status, size_t count)
{
    CHECK_EQUAL(status, CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(bench->rig->last_report, "failed: write of 4 bytes outside argument");
    CHECK_EQUAL(bench->host[count], UNTOUCHED);
}

static void check_usual_launch(struct bench *bench)
{
    CHECK_EQUAL(RUN(bench->rig, .out = bench->out, .in = bench->in), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(bench->rig, bench->out, ITEMS - 1), 5);
}

// Each differs from the usual launch in one thing.
static void check_launches_that_stray(struct bench *bench)
{
    struct rig *rig = bench->rig;
    cl_mem shorter = start_of_host(bench, ITEMS - 1);
    check_caught(bench, RUN(rig, .out = shorter, .in = bench->in), ITEMS - 1);
    RELEASE(shorter);
    check_usual_launch(bench);
    check_caught(bench, RUN(rig, .out = bench->out, .in = bench->in, .fault = 1), ITEMS);
    check_usual_launch(bench);
    check_caught(bench, RUN(rig, .out = bench->out, .in = bench->in, .items = ROOM), ITEMS);
    check_usual_launch(bench);
}

CHILD_TEST(fit_and_then_stray)
{
    struct bench *bench = open_bench();
    check_usual_launch(bench);
    check_launches_that_stray(bench);
    check_launches_that_stray(bench);
    close_bench(bench);
}

CHILD_TEST(stray_at_once)
{
    struct bench *bench = open_bench();
    check_launches_that_stray(bench);
    close_bench(bench);
}

// Without the tests of footprints, which would catch what the driver let through.
static int count_logged(const char *test, const char *setting, const char *part)
{
    return harness_count_output(
        test, (const char *[]){"WEFT_LOG=1", "WEFT_VERIFY=contracts", setting, NULL}, part);
}

TEST(a_launch_that_stops_fitting_gets_checks_and_its_answer_is_kept)
{
    CHECK_EQUAL(count_logged("fit_and_then_stray", "WEFT_TIER=1", "does not fit"), 3);
    CHECK_EQUAL(count_logged("stray_at_once", "WEFT_TIER=1", "compiled kernel"), 0);
    count_logged("fit_and_then_stray", "WEFT_TIER=2", "weft:");
}

static bool has_logged(const char *path, const char *part, int times)
{
    char *log = harness_read_file(path);
    for (const char *text = log; times && (text = strstr(text, part)); text++)
        times--;
    free(log);
    return !times;
}

static void run_until_specialised(struct bench *bench, cl_mem in, const char *log, int times)
{
    while (!has_logged(log, "specialised kernel", times))
        for (int i = 0; i < 1000; i++)
            CHECK_EQUAL(RUN(bench->rig, .out = bench->out, .in = in), CL_COMPLETE);
}

// A buffer's size is no part of a variant, so only the footprint tells these launches apart.
CHILD_TEST(get_hot_and_then_stray)
{
    char log[512];
    snprintf(log, sizeof log, "%s/log-%d", harness_scratch(), getpid());
    CHECK(freopen(log, "w", stderr) && !setvbuf(stderr, NULL, _IONBF, 0));
    struct bench *bench = open_bench();
    run_until_specialised(bench, bench->in, log, 1);
    check_launches_that_stray(bench);
    cl_mem shorter = clCreateBuffer(bench->rig->context, 0, BYTES - sizeof(int), NULL, NULL);
    run_until_specialised(bench, shorter, log, 2);
    CHECK_EQUAL(RUN(bench->rig, .out = bench->out, .in = shorter), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(bench->rig, bench->out, ITEMS - 1), 1);
    check_launches_that_stray(bench);
    RELEASE(shorter);
    close_bench(bench);
}

TEST(hot_code_is_used_only_where_it_fits_and_in_later_processes_too)
{
    count_logged("get_hot_and_then_stray", NULL, "weft:");
    CHECK(count_logged("fit_and_then_stray", NULL, "specialised kernel") > 0);
}

// Each launch takes another access outside, and so outwits the code that was made for the last.
CHILD_TEST(stray_in_ever_new_places)
{
    struct bench *bench = open_bench();
    CHECK_EQUAL(RUN(bench->rig, .name = "many", .out = bench->out, .in = bench->in), CL_COMPLETE);
    for (int shift = 10; shift <= 40; shift += 10) {
        CHECK_EQUAL(RUN(bench->rig, .name = "many", .out = bench->out, .in = bench->in,
                        .fault = (cl_long)ROOM << shift),
                    CL_COMPLETE);
        CHECK_EQUAL(bench->host[0], 12);
    }
    check_caught(
        bench, RUN(bench->rig, .name = "many", .out = bench->out, .in = bench->in, .fault = ITEMS),
        ITEMS);
    close_bench(bench);
}

TEST(the_last_variant_fits_every_launch)
{
    CHECK(count_logged("stray_in_ever_new_places", "WEFT_TIER=1", "compiled kernel") <= 4);
}

// The driver proves ranges of a scalar that keeps changing, and must not carry them too far.
CHILD_TEST(sweep_past_each_end)
{
    struct bench *bench = open_bench();
    for (int round = 0; round < 4; round++) {
        for (cl_long step = 0, way = round % 2 ? -1 : 1; step < 140; step++) {
            cl_long n = 120 + way * step;
            cl_int status =
                RUN(bench->rig, .out = bench->out, .in = bench->in, .fault = n, .items = 16);
            CHECK_THAT((status == CL_COMPLETE) == (n >= 0 && n <= ITEMS - 16), "%ld gave %d", n,
                       status);
            rig_fill(bench->rig->queue, bench->out, 0, 0, BYTES);
        }
    }
    CHECK_EQUAL(bench->host[ITEMS], UNTOUCHED);
    close_bench(bench);
}

TEST(a_scalar_that_moves_is_caught_at_its_first_step_outside)
{
    count_logged("sweep_past_each_end", NULL, "weft:");
}

static cl_int run_tiled(struct bench *bench, size_t tile_size)
{
    cl_kernel kernel = clCreateKernel(bench->rig->program, "tiled", NULL);
    cl_long unused = 0;
    cl_event event;
    SET_ARGUMENT(kernel, 0, bench->out);
    harness_set_argument(kernel, 1, tile_size * sizeof(int), NULL);
    SET_ARGUMENT(kernel, 2, unused);
    CHECK_CL(clEnqueueNDRangeKernel(bench->rig->queue, kernel, 1, NULL, &(size_t){ITEMS},
                                    &(size_t){16}, 0, NULL, &event));
    CHECK_CL(clReleaseKernel(kernel));
    return rig_end(event);
}

TEST(a_local_argument_may_shrink)
{
    struct bench *bench = open_bench();
    CHECK_EQUAL(run_tiled(bench, 16), CL_COMPLETE);
    check_caught(bench, run_tiled(bench, 15), ITEMS);
    close_bench(bench);
}

static cl_int run_indirectly(struct bench *bench, cl_uint groups)
{
    cl_mem counts =
        clCreateBuffer(bench->rig->context, CL_MEM_COPY_HOST_PTR, sizeof groups, &groups, NULL);
    cl_kernel kernel = rig_kernel(bench->rig, "increment", bench->out, bench->in, 0);
    cl_event event;
    CHECK_CL(EXTENSION(clEnqueueNDRangeKernelIndirectWEFT)(
        bench->rig->queue, kernel, 1, NULL, &(size_t){16}, counts, 0, 0, NULL, &event));
    CHECK_CL(clReleaseKernel(kernel));
    RELEASE(counts);
    return rig_end(event);
}

TEST(an_indirect_launch_is_tested_once_it_has_its_size)
{
    struct bench *bench = open_bench();
    CHECK_EQUAL(run_indirectly(bench, 0), CL_COMPLETE);
    check_caught(bench, run_indirectly(bench, ITEMS / 16 + 1), ITEMS);
    CHECK_EQUAL(run_indirectly(bench, ITEMS / 16), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(bench->rig, bench->out, ITEMS - 1), 5);
    close_bench(bench);
}

// Debian's headers declare these with the parameters of an older revision.
typedef cl_int record_launch(cl_command_buffer_khr, cl_command_queue, const cl_properties *,
                             cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *,
                             cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *,
                             cl_mutable_command_khr *);
typedef cl_int update_commands(cl_command_buffer_khr, cl_uint, const cl_uint *, const void **);

static void *entry_point(const char *name)
{
    return clGetExtensionFunctionAddressForPlatform(harness_platform(), name);
}

// Returns the last element of `out`, or the error of reading it.
static int replay(struct bench *bench, cl_command_buffer_khr buffer, cl_mutable_command_khr command,
                  cl_long n)
{
    update_commands *update = entry_point("clUpdateMutableCommandsKHR");
    cl_mutable_dispatch_arg_khr argument = {2, sizeof n, &n};
    cl_mutable_dispatch_config_0_9_5 change = {
        .command = command, .num_args = 1, .arg_list = &argument};
    CHECK_CL(update(buffer, 1, &(cl_uint){CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_0_9_5},
                    (const void *[]){&change}));
    CHECK_CL(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, NULL));
    CHECK_CL(clFinish(bench->rig->queue));
    return rig_peek(bench->rig, bench->out, ITEMS - 1);
}

TEST(a_recorded_launch_may_be_changed_to_stray_and_back)
{
    struct bench *bench = open_bench();
    record_launch *record = entry_point("clCommandNDRangeKernelKHR");
    cl_properties properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0};
    cl_command_buffer_khr buffer =
        EXTENSION(clCreateCommandBufferKHR)(1, &bench->rig->queue, properties, NULL);
    cl_kernel kernel = rig_kernel(bench->rig, "increment", bench->out, bench->in, 0);
    cl_mutable_command_khr command;
    CHECK_CL(record(buffer, NULL, NULL, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL,
                    &command));
    CHECK_CL(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    for (int i = 0; i < 2; i++) {
        CHECK_EQUAL(replay(bench, buffer, command, 0), 5);
        check_caught(bench, replay(bench, buffer, command, 1), ITEMS);
    }
    CHECK_CL(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    CHECK_CL(clReleaseKernel(kernel));
    close_bench(bench);
}
