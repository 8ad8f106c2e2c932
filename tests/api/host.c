// The driver is a guest: what hosts do to their own process must not break it, nor it them.
#include "tests/api/rig.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 1 << 20 };

// Enough work for the pool, which is left in flight if `wait` is false.
static void use_the_pool(struct rig *rig, bool wait)
{
    cl_mem one = clCreateBuffer(rig->context, 0, MANY * sizeof(int), NULL, NULL);
    cl_mem sum = clCreateBuffer(rig->context, 0, MANY * sizeof(int), NULL, NULL);
    rig_fill(rig->queue, one, 1, 0, MANY * sizeof(int));
    rig_fill(rig->queue, sum, 0, 0, MANY * sizeof(int));
    int launches = wait ? 5 : 300;
    for (int i = 0; i < launches; i++)
        CHECK_CL(clReleaseEvent(
            LAUNCH(rig, .name = "accumulate", .out = sum, .in = one, .items = MANY)));
    CHECK_CL(clFlush(rig->queue));
    if (wait)
        CHECK_EQUAL(rig_peek(rig, sum, MANY - 1), launches);
    RELEASE(one, sum);
}

static int work_in_a_forked_child(struct rig *inherited, cl_event stranded)
{
    struct rig *rig = rig_open();
    use_the_pool(rig, false);
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    bool right = RUN(rig, .out = out, .in = in, .fault = 1) < 0 &&
                 RUN(rig, .out = out, .in = in) == CL_COMPLETE && rig_peek(rig, out, 0) == 2;
    bool refused = clFinish(inherited->queue) == CL_OUT_OF_RESOURCES &&
                   clWaitForEvents(1, &stranded) == CL_OUT_OF_RESOURCES;
    return !right + 2 * !refused;
}

TEST(a_forked_child_runs_kernels_and_the_parent_goes_on)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    use_the_pool(rig, false);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    cl_event pending = LAUNCH(rig, .out = out, .in = in, .after = gate);
    pid_t child = fork();
    if (child == 0)
        _exit(work_in_a_forked_child(rig, pending));
    int status = -1;
    waitpid(child, &status, 0);
    CHECK_EQUAL(status, 0);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_EQUAL(rig_end(pending) | rig_end(gate), CL_COMPLETE);
    use_the_pool(rig, true);
    RELEASE(in, out);
    rig_close(rig);
}

CHILD_TEST(close_and_exit_with_work_in_flight)
{
    static struct rig *volatile rig;
    rig = rig_open();
    use_the_pool(rig, false);
    // Drops the loader's reference too, as a loader that unloads its drivers does.
    void *library = dlopen(WEFT_BUILD_DIR "/libweft.so", RTLD_NOW | RTLD_NOLOAD);
    CHECK(library && dlclose(library) == 0);
    dlclose(library);
    use_the_pool(rig, false);
}

TEST(dlclose_and_exit_leave_work_in_flight_quietly)
{
    harness_check_child("close_and_exit_with_work_in_flight", NULL);
}

static void *launch_large_private_array(void *rig)
{
    cl_mem in = rig_buffer(rig, 3), out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 0), 9);
    CHECK(RUN(rig, .out = out, .in = in, .items = 1, .fault = 1) < 0);
    RELEASE(in, out);
    return NULL;
}

TEST(a_thread_with_a_small_stack_launches_and_waits)
{
    struct rig *rig =
        rig_open_with("kernel void increment(global int *out, global int *in, long fault) {\n"
                      "    int table[100000];\n"
                      "    for (int i = 0; i < 100000; i++) table[i] = i * in[1];\n"
                      "    out[fault << 45] = table[in[0]];\n"
                      "}",
                      NULL);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes,
                              PTHREAD_STACK_MIN > (64 << 10) ? PTHREAD_STACK_MIN : 64 << 10);
    pthread_t thread;
    if (CHECK_EQUAL(pthread_create(&thread, &attributes, launch_large_private_array, rig), 0))
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    rig_close(rig);
}

TEST(kernels_and_the_host_each_keep_their_floating_point_mode)
{
    struct rig *rig =
        rig_open_with("kernel void increment(global float *out, global int *in, long fault)\n"
                      "{ out[fault << 45] = 1.0f / in[0]; out[1] = 1.0f / (in[1] - 3); }",
                      NULL);
    cl_mem in = rig_buffer(rig, 3), out = rig_buffer(rig, 0);
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_DIVBYZERO);
    CHECK(RUN(rig, .out = out, .in = in, .items = 1, .fault = 1) < 0);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(fetestexcept(FE_DIVBYZERO), 0);
    volatile float three = 3;
    volatile float third = 1 / three;
    fesetenv(FE_DFL_ENV);
    CHECK(third == 0x1.555554p-2F);
    CHECK_EQUAL(rig_peek(rig, out, 0), 0x3eaaaaab);
    CHECK_EQUAL(rig_peek(rig, out, 1), 0x7f800000);
    RELEASE(in, out);
    rig_close(rig);
}

TEST(denormals_are_flushed_only_where_the_program_allows_it)
{
    static const char source[] = "kernel void increment(global float *out, global float *in, long "
                                 "unused) { *out = in[0] + in[1]; }";
    for (int flush = 1; flush >= 0; flush--) {
        struct rig *rig = rig_open_with(source, flush ? "-cl-denorms-are-zero" : NULL);
        cl_mem in = rig_buffer(rig, 3), out = rig_buffer(rig, 1);
        CHECK_EQUAL(RUN(rig, .out = out, .in = in, .items = 1), CL_COMPLETE);
        CHECK_EQUAL(rig_peek(rig, out, 0), flush ? 0 : 6);
        RELEASE(in, out);
        rig_close(rig);
    }
}

// Counts the pool's threads, or with `awake_only` those that are not asleep.
static int count_workers(bool awake_only)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));) {
        char path[300], line[128] = "";
        snprintf(path, sizeof path, "/proc/self/task/%s/stat", task->d_name);
        FILE *file = fopen(path, "r");
        if (file && fgets(line, sizeof line, file) && strstr(line, "(weft-worker)"))
            count += !awake_only || !strstr(line, ") S ");
        if (file)
            fclose(file);
    }
    if (tasks)
        closedir(tasks);
    return count;
}

CHILD_TEST(watch_the_workers)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(count_workers(false), 0);
    use_the_pool(rig, true);
    CHECK(count_workers(false) > 0);
    while (count_workers(true))
        usleep(1000);
    RELEASE(in, out);
    rig_close(rig);
}

TEST(a_small_launch_starts_no_worker_and_idle_workers_sleep)
{
    harness_check_child("watch_the_workers", (const char *[]){"WEFT_THREADS=2", NULL});
}

static char *locate_local_memory(struct rig *rig, cl_mem out)
{
    char *array = NULL;
    CHECK_EQUAL(RUN(rig, .name = "locate", .out = out, .items = 1), CL_COMPLETE);
    CHECK_CL(clEnqueueReadBuffer(rig->queue, out, CL_TRUE, 0, sizeof array, &array, 0, NULL, NULL));
    return array;
}

// The idle lanes of masked accesses reach these pages, very slowly while they are absent.
CHILD_TEST(lose_the_pages_around_local_memory)
{
    struct rig *rig = rig_open_with("kernel void locate(global ulong *out, global int *in, long n)"
                                    "{ local int page[1024]; *out = (ulong)page; }",
                                    NULL);
    cl_mem out = rig_buffer(rig, 0);
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    static const int offsets[] = {-1, 4096};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        char *array, *page;
        do { // until one thread runs two launches in a row, since each has its own local memory
            array = locate_local_memory(rig, out);
            page = array + offsets[i] - (uintptr_t)(array + offsets[i]) % page_size;
            CHECK_EQUAL(madvise(page, page_size, MADV_DONTNEED), 0);
        } while (locate_local_memory(rig, out) != array);
        unsigned char state = 0;
        CHECK_EQUAL(mincore(page, page_size, &state), 0);
        CHECK_THAT(state & 1, "the page at offset %d is still absent", offsets[i]);
    }
    RELEASE(out);
    rig_close(rig);
}

TEST(each_launch_brings_back_the_pages_around_local_memory)
{
    harness_check_child("lose_the_pages_around_local_memory",
                        (const char *[]){"WEFT_THREADS=1", NULL});
}

CHILD_TEST(run_out_of_address_space)
{
    struct rig *rig = rig_open();
    use_the_pool(rig, true);
    char *status = harness_read_file("/proc/self/statm");
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = strtoul(status, NULL, 10) * getpagesize() + (400 << 20);
    free(status);
    setrlimit(RLIMIT_AS, &limit);
    cl_mem buffers[16];
    size_t count = 0;
    cl_int code = CL_SUCCESS;
    while (count < COUNT_OF(buffers) &&
           (buffers[count] = clCreateBuffer(rig->context, 0, 64 << 20, NULL, &code)))
        count++;
    CHECK_CODE(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    rig_release(buffers, count);
    // Of another size, so the idle memory has to go back to the system first.
    RELEASE(clCreateBuffer(rig->context, 0, 100 << 20, NULL, NULL));
    use_the_pool(rig, true);
    rig_close(rig);
}

TEST(a_refused_allocation_is_an_error_that_the_driver_recovers_from)
{
    // ASan would map a second stack for each thread, whenever that first runs.
    harness_check_child("run_out_of_address_space",
                        (const char *[]){"MALLOC_ARENA_MAX=1", "WEFT_THREADS=1", "WEFT_TIER=1",
                                         "ASAN_OPTIONS=detect_stack_use_after_return=0", NULL});
}

static cl_ulong device_number(cl_device_id device, cl_device_info name)
{
    cl_ulong value = 0;
    CHECK_CL(clGetDeviceInfo(device, name, sizeof value, &value, NULL));
    return value;
}

// Returns the last part, after checking how many there are and how large.
static cl_device_id split(cl_device_id parent, cl_device_affinity_domain domain, cl_uint count,
                          cl_uint units)
{
    cl_device_partition_property properties[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                 (cl_device_partition_property)domain, 0};
    cl_device_id parts[128];
    cl_uint found = 0;
    CHECK_CL(clCreateSubDevices(parent, properties, COUNT_OF(parts), parts, &found));
    if (!CHECK_EQUAL(found, count))
        harness_abandon("the partition has other parts");
    for (cl_uint i = 0; i < count; i++) {
        CHECK_EQUAL(device_number(parts[i], CL_DEVICE_MAX_COMPUTE_UNITS), units);
        if (i < count - 1)
            CHECK_CL(clReleaseDevice(parts[i]));
    }
    return parts[count - 1];
}

static void run_on(cl_device_id device)
{
    const char *source = rig_source;
    struct rig rig = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    rig.queue = clCreateCommandQueue(rig.context, device, 0, NULL);
    rig.program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
    CHECK_CL(clBuildProgram(rig.program, 0, NULL, NULL, NULL, NULL));
    use_the_pool(&rig, true);
    CHECK_CL(clReleaseCommandQueue(rig.queue) | clReleaseProgram(rig.program) |
             clReleaseContext(rig.context));
}

CHILD_TEST(partition_a_large_machine)
{
    cl_device_id root = harness_device();
    CHECK_EQUAL(device_number(root, CL_DEVICE_MAX_COMPUTE_UNITS), 128);
    cl_device_id node = split(root, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 2, 64);
    cl_device_id cache = split(node, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, 4, 16);
    cl_device_id core = split(cache, CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, 8, 2);
    CHECK_EQUAL(device_number(core, CL_DEVICE_PARTITION_AFFINITY_DOMAIN), 0);
    CHECK_CODE(clCreateSubDevices(
                   core, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, 0,
                   NULL, NULL),
               CL_DEVICE_PARTITION_FAILED);
    CHECK_CODE(clCreateSubDevices(
                   core, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 3, 0}, 0,
                   NULL, NULL),
               CL_INVALID_DEVICE_PARTITION_COUNT);
    CHECK_CL(clReleaseDevice(node) | clReleaseDevice(cache));
    run_on(core);
    CHECK_EQUAL(count_workers(false), 2);
    run_on(root);
    CHECK_CL(clReleaseDevice(core));
}

TEST(sub_devices_follow_the_topology_and_keep_to_their_workers)
{
    harness_check_child(
        "partition_a_large_machine",
        (const char *[]){"HWLOC_SYNTHETIC=package:2 numa:1 l3:4 l2:8 core:1 pu:2", NULL});
}

CHILD_TEST(be_a_gpu_of_three_units)
{
    cl_device_id device;
    CHECK_CODE(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_CPU, 1, &device, NULL),
               CL_DEVICE_NOT_FOUND);
    CHECK_CL(clGetDeviceIDs(harness_platform(), CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    CHECK_EQUAL(device_number(device, CL_DEVICE_TYPE), CL_DEVICE_TYPE_GPU);
    CHECK_EQUAL(device_number(device, CL_DEVICE_MAX_COMPUTE_UNITS), 3);
}

CHILD_TEST(work_and_make_a_mistake)
{
    struct rig *rig = rig_open();
    use_the_pool(rig, true);
    CHECK(!clCreateBuffer(rig->context, 0, 0, NULL, NULL));
    rig_close(rig);
}

TEST(settings_take_effect_and_bad_ones_are_named)
{
    harness_check_child("be_a_gpu_of_three_units",
                        (const char *[]){"WEFT_DEVICE_TYPE=gpu", "WEFT_THREADS=3", NULL});
    struct harness_outcome outcome =
        harness_spawn("work_and_make_a_mistake",
                      (const char *[]){"WEFT_THREADS=0", "WEFT_TIMEOUT=soon", "WEFT_LOG=1", NULL});
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "ignoring WEFT_THREADS=0");
    CHECK_CONTAINS(outcome.output, "ignoring WEFT_TIMEOUT=soon");
    CHECK_CONTAINS(outcome.output, "weft: CL_INVALID_BUFFER_SIZE: size is 0");
    free(outcome.output);
}

TEST(the_trace_is_json_with_builds_commands_and_work)
{
    static const char script[] =
        "import json, sys\n"
        "events = json.load(open(sys.argv[1]))\n"
        "def find(phase, category):\n"
        "    return [e for e in events if (e['ph'], e.get('cat'), e['name']) == (phase, category, "
        "'accumulate')]\n"
        "begins, ends, work = find('b', 'command'), find('e', 'command'), find('X', 'work')\n"
        "assert len(begins) == len(ends) == 5 <= len(work)\n"
        "assert all(begin['ts'] < end['ts'] for begin, end in zip(begins, ends))\n"
        "assert any(event.get('cat') == 'build' for event in events)\n";
    char setting[PATH_MAX];
    snprintf(setting, sizeof setting, "WEFT_TRACE=%s/trace.json", harness_scratch());
    harness_check_child("work_and_make_a_mistake", (const char *[]){setting, NULL});
    struct harness_outcome outcome = harness_command(
        (const char *[]){"python3", "-c", script, strchr(setting, '=') + 1, NULL}, NULL);
    CHECK_THAT(outcome.status == 0, "%s", outcome.output);
    free(outcome.output);
}
