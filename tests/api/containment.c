// Whatever a kernel does, the process and the pool go on, and the host keeps its own faults.
#include "tests/api/rig.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const char accidents[] =
    "#define KERNEL(name) kernel void name(global int *out, global int *in, long fault)\n"
    "#define ID get_global_id(0)\n"
    "KERNEL(increment) { out[ID] = in[ID] + 1; }\n"
    "KERNEL(wild) { *(volatile global int *)fault = 1; out[ID] = 0; }\n"
    "KERNEL(overrun) { out[ID + fault] = 1; }\n"
    "KERNEL(run_on) { for (long i = 0; i < fault; i++) out[i] = in[0] + 1; }\n"
    "KERNEL(run_on_unseen) {\n"
    "    global int *stored = *(global int *global *)in;\n"
    "    for (long i = 0; i < fault; i++) stored[-i] = 1;\n"
    "}\n"
    "KERNEL(read_on) { int sum = 0; for (long i = 0; i < fault; i++) sum += in[i]; *out = sum; }\n"
    "KERNEL(trap) { if (in[ID] == 0) __builtin_trap(); out[ID] = 0; }\n"
    "KERNEL(endless) { while (((volatile global int *)in)[0] == 0) {} out[ID] = 0; }\n"
    "KERNEL(chatter) { while (((volatile global int *)in)[0] == 0) printf(\"%s\", \"\"); out[ID] = "
    "0; }\n"
    "KERNEL(mixed) {\n"
    "    if (ID == 0) *(volatile global int *)fault = 1;\n"
    "    while (ID >= get_global_size(0) / 2 && ((volatile global int *)in)[0] == 0) {}\n"
    "    out[0] = 0;\n"
    "}\n"
    "int deep(volatile global int *in, int n) {\n"
    "    volatile int frame[64]; frame[n & 63] = n;\n"
    "    return *in ? 0 : deep(in, n + 1) ^ frame[(n + 1) & 63] * deep(in, n + 2);\n"
    "}\n"
    "KERNEL(recurse) { out[ID] = deep(in, 0); }\n";

// A check would catch most of these accidents before they fault.
static struct rig *open_unchecked(void)
{
    return rig_open_with(accidents, "-weft-bounds=off");
}

// The launch fails with `message`, and then the same queue and buffers work.
static void check_contained(struct rig *rig, const char *name, cl_long fault, size_t items,
                            const char *message)
{
    cl_mem in = rig_buffer(rig, 0), out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .name = name, .out = out, .in = in, .fault = fault, .items = items),
                CL_OUT_OF_RESOURCES);
    CHECK_CONTAINS(rig->last_report, name);
    CHECK_CONTAINS(rig->last_report, message);
    CHECK_EQUAL(rig_peek(rig, out, 0), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, ITEMS - 1), 1);
    RELEASE(in, out);
}

TEST(bad_pointers_and_traps_fail_the_command)
{
    struct rig *rig = open_unchecked();
    check_contained(rig, "wild", 16, 0, "at address 0x10\n  through a null pointer");
    check_contained(rig, "wild", 0x4141414141414140, 0, "memory fault");
    check_contained(rig, "trap", 0, 0, "trap");
    rig_close(rig);
}

TEST(a_failed_check_stops_groups_that_would_never_end)
{
    struct rig *rig = rig_open_with(accidents, NULL);
    check_contained(rig, "mixed", 16, 1 << 20, "write of 4 bytes outside");
    rig_close(rig);
}

TEST(a_stack_overflow_fails_the_command)
{
    struct rig *rig = rig_open_with(accidents, NULL);
    check_contained(rig, "recurse", 0, 1, "stack overflow");
    rig_close(rig);
}

TEST(a_fault_names_the_nearest_argument)
{
    struct rig *rig = open_unchecked();
    cl_mem in = rig_buffer(rig, 0);
    cl_mem out = clCreateBuffer(rig->context, 0, 4 << 20, NULL, NULL);
    cl_event event =
        LAUNCH(rig, .name = "overrun", .out = out, .in = in, .fault = 1064960, .items = 1);
    CHECK_EQUAL(rig_failure_number(rig_event_failure(event), CL_FAILURE_OFFSET_WEFT), 4259840);
    CHECK_CONTAINS(rig->last_report,
                   "at offset 4259840 from argument 0 (out), a 4194304-byte buffer");
    CHECK(rig_end(event) < 0);
    RELEASE(in, out);
    rig_close(rig);
}

// Buffers of one size share a mapping, whatever their context. This writes over one, so it runs in
// a process of its own.
static void check_overrun(const char *mode, const char *name, bool spoils_neighbours)
{
    struct rig *rig = rig_open_with(accidents, mode), *stranger = rig_open();
    cl_mem before = rig_buffer(stranger, 9), out = rig_buffer(rig, 0), in = rig_buffer(rig, 7);
    cl_mem after = rig_buffer(stranger, 9);
    cl_mem elsewhere = clCreateBuffer(rig->context, 0, (size_t)8 * BYTES, NULL, NULL);
    void *address =
        clEnqueueMapBuffer(rig->queue, out, CL_TRUE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL);
    CHECK_CL(clEnqueueUnmapMemObject(rig->queue, out, address, 0, NULL, NULL));
    CHECK_CL(
        clEnqueueWriteBuffer(rig->queue, in, CL_TRUE, 0, sizeof address, &address, 0, NULL, NULL));
    cl_event event = LAUNCH(rig, .name = name, .out = out, .in = in, .fault = 1L << 32, .items = 1);
    cl_ulong root = rig_event_root(event);
    CHECK_EQUAL(rig_end(event), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_range_root(after, 0, BYTES), spoils_neighbours ? root : 0);
    CHECK_EQUAL(rig_peek(stranger, before, 0), spoils_neighbours ? CL_OUT_OF_RESOURCES : 9);
    CHECK_EQUAL(rig_peek(stranger, after, 0), spoils_neighbours ? CL_OUT_OF_RESOURCES : 9);
    CHECK_EQUAL(rig_peek(rig, in, 2), spoils_neighbours ? CL_OUT_OF_RESOURCES : 7);
    CHECK_EQUAL(rig_range_root(elsewhere, 0, BYTES), 0);
    RELEASE(before, out, in, after, elsewhere);
    rig_close(rig);
    rig_close(stranger);
}

CHILD_TEST(overrun_in_each_way)
{
    check_overrun("-weft-bounds=guard", "run_on", false);
    check_overrun("-weft-bounds=off", "read_on", false);
    check_overrun("-weft-bounds=off", "run_on", true);
    check_overrun("-weft-bounds=guard", "run_on_unseen", true);
}

TEST(an_overrun_leaves_its_neighbours_intact_or_failed)
{
    harness_check_child("overrun_in_each_way", NULL);
}

TEST(a_fault_stops_groups_that_would_never_end)
{
    struct rig *rig = open_unchecked();
    // The first half of the range is long enough for a second thread to be stuck in the other.
    for (int i = 0; i < 5; i++)
        check_contained(rig, "mixed", 16, 1 << 20, "memory fault");
    rig_close(rig);
}

CHILD_TEST(time_out)
{
    struct rig *rig = rig_open_with(accidents, NULL);
    check_contained(rig, "endless", 0, 1, "more than the 250 ms that WEFT_TIMEOUT allows");
    check_contained(rig, "endless", 0, 1 << 20, "WEFT_TIMEOUT");
    check_contained(rig, "chatter", 0, 1, "WEFT_TIMEOUT");
    rig_close(rig);
}

TEST(a_kernel_that_never_ends_times_out)
{
    harness_check_child("time_out", (const char *[]){"WEFT_TIMEOUT=0.25", NULL});
}

static sigjmp_buf host_recovery;
static void *volatile host_address;

static void host_handler(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    host_address = info->si_addr;
    siglongjmp(host_recovery, 1);
}

static volatile char *forbidden_page(void)
{
    return mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

CHILD_TEST(fault_in_the_host_with_a_handler)
{
    struct sigaction action = {.sa_sigaction = host_handler, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    struct rig *rig = open_unchecked();
    check_contained(rig, "wild", 16, 0, "memory fault");
    CHECK(!host_address);
    volatile char *page = forbidden_page();
    if (!sigsetjmp(host_recovery, 1))
        page[5] = 1;
    CHECK(host_address == page + 5);
    check_contained(rig, "wild", 16, 0, "memory fault");
    rig_close(rig);
}

TEST(the_hosts_handler_gets_the_hosts_faults)
{
    harness_check_child("fault_in_the_host_with_a_handler", NULL);
}

static struct rig *open_ready_to_die(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    return open_unchecked();
}

CHILD_TEST(fault_in_the_host)
{
    check_contained(open_ready_to_die(), "wild", 16, 0, "memory fault");
    *forbidden_page() = 1;
}

CHILD_TEST(fault_in_a_kernel)
{
    check_contained(open_ready_to_die(), "wild", 16, 0, "memory fault");
}

static void check_dies(const char *test, const char *setting)
{
    struct harness_outcome outcome = harness_spawn(test, (const char *[]){setting, NULL});
    CHECK_EQUAL(outcome.status, 128 + SIGSEGV);
    free(outcome.output);
}

TEST(the_hosts_fault_still_ends_a_host_without_a_handler)
{
    check_dies("fault_in_the_host", NULL);
}

TEST(trapping_can_be_turned_off)
{
    check_dies("fault_in_a_kernel", "WEFT_TRAP_FAULTS=0");
}

static void *fault_with_signals_blocked(void *rig)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    check_contained(rig, "wild", 16, 0, "memory fault");
    return NULL;
}

// In a process of its own, so that this thread is the one that starts the workers.
CHILD_TEST(fault_from_a_thread_that_blocks_signals)
{
    struct rig *rig = open_unchecked();
    pthread_t thread;
    pthread_create(&thread, NULL, fault_with_signals_blocked, rig);
    pthread_join(thread, NULL);
    rig_close(rig);
}

TEST(a_thread_that_blocks_signals_leaves_kernels_to_the_workers)
{
    harness_check_child("fault_from_a_thread_that_blocks_signals", NULL);
}

enum { THREADS = 4, FAULTS = 10000, WARM_UP_FAULTS = 1000 };

struct load {
    struct rig *rig;
    int faults;
};

static void *mix_faults_and_work(void *argument)
{
    const struct load *load = argument;
    struct rig *rig = load->rig;
    cl_command_queue queue = rig_queue(rig, 0);
    for (int i = 0; i < load->faults; i++) {
        cl_mem in = rig_buffer(rig, i), lost = rig_buffer(rig, 0), kept = rig_buffer(rig, 0);
        cl_event fault = LAUNCH(rig, .out = lost, .in = in, .fault = 1, .queue = queue);
        cl_event work = LAUNCH(rig, .out = kept, .in = in, .queue = queue);
        if (i % 2)
            CHECK_CL(clFlush(queue));
        int values[ITEMS], right = 0;
        CHECK_CL(clEnqueueReadBuffer(queue, kept, CL_TRUE, 0, BYTES, values, 0, NULL, NULL));
        for (int item = 0; item < ITEMS; item++)
            right += values[item] == i + 1;
        CHECK_EQUAL(right, ITEMS);
        CHECK_EQUAL(rig_end(fault), CL_OUT_OF_RESOURCES);
        CHECK_EQUAL(rig_end(work), CL_COMPLETE);
        RELEASE(in, lost, kept);
    }
    CHECK_CL(clReleaseCommandQueue(queue));
    return NULL;
}

// Returns the resident bytes afterwards.
static long run_load(struct rig *rig, int faults)
{
    pthread_t threads[THREADS];
    struct load load = {rig, faults / THREADS};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, mix_faults_and_work, &load);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    CHECK(fgets(line, sizeof line, file) != NULL);
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * getpagesize();
}

// Each fault ends one of TSan's fibres, and TSan keeps a record of each.
#ifdef __SANITIZE_THREAD__
enum { SANITIZER_BYTES = FAULTS * 4096 };
#elif defined(__SANITIZE_ADDRESS__) // whose own caches grow, and which finds leaks itself
enum { SANITIZER_BYTES = 12 << 20 };
#else
enum { SANITIZER_BYTES = 0 };
#endif

// In a process of its own, where a sanitizer can be told to hold no freed memory back.
CHILD_TEST(fault_ten_thousand_times)
{
    struct rig *rig = rig_open();
    long before = run_load(rig, WARM_UP_FAULTS);
    long after = run_load(rig, FAULTS);
    CHECK_EQUAL(rig->reports, WARM_UP_FAULTS + FAULTS);
    CHECK_THAT(after < before + (4 << 20) + SANITIZER_BYTES, "resident memory went from %ld to %ld",
               before, after);
    rig_close(rig);
}

TEST(ten_thousand_faults_leave_results_right_and_memory_flat)
{
    static const char *const modes[] = {"WEFT_BOUNDS=off", "WEFT_BOUNDS=guard"};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        harness_check_child("fault_ten_thousand_times",
                            (const char *[]){"ASAN_OPTIONS=quarantine_size_mb=0", modes[i], NULL});
}
