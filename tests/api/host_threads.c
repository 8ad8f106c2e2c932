// The host's threads keep their stacks and their signals, whatever kernels they wait for.
#include "tests/api/rig.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { MANY = 1 << 16 };

// `locate` gives an address on the stack that it runs on.
static const char source[] =
    "#define KERNEL(name) kernel void name(global int *out, global int *in, long n)\n"
    "#define ID get_global_id(0)\n"
    "KERNEL(increment) { out[ID] = in[ID] + 1; }\n"
    "KERNEL(trap) { if (in[0]) __builtin_trap(); out[0] = 0; }\n"
    "KERNEL(wild) { *(volatile global int *)n = 1; out[0] = 0; }\n"
    "KERNEL(locate) { *(global ulong *)out = (ulong)__builtin_frame_address(0); }\n"
    "int deep(int n) {\n"
    "    volatile int frame[64]; frame[n & 63] = n;\n"
    "    return n ? deep(n - 1) + (frame[n & 63] == n) : 0;\n"
    "}\n"
    "KERNEL(recurse) { out[0] = deep(n); }\n";

static void in_a_thread(void *(*function)(void *), void *argument, size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_t thread;
    if (CHECK_EQUAL(pthread_create(&thread, &attributes, function, argument), 0))
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

// ---- Stacks

static uintptr_t frame_of_a_kernel(struct rig *rig)
{
    uintptr_t frame = 0;
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .name = "locate", .out = out, .items = 1), CL_COMPLETE);
    CHECK_CL(clEnqueueReadBuffer(rig->queue, out, CL_TRUE, 0, sizeof frame, &frame, 0, NULL, NULL));
    RELEASE(out);
    return frame;
}

static bool runs_on_this_stack(struct rig *rig)
{
    return (uintptr_t)__builtin_frame_address(0) - frame_of_a_kernel(rig) < 1 << 16;
}

// In a process of its own, so that no worker is awake to take the launch.
CHILD_TEST(launch_in_place)
{
    struct rig *rig = rig_open_with(source, NULL);
    CHECK(runs_on_this_stack(rig));
    rig_close(rig);
}

TEST(a_small_kernel_runs_on_the_stack_of_the_thread_that_waits)
{
    harness_check_child("launch_in_place", (const char *[]){"WEFT_THREADS=2", NULL});
}

static void *recurse_deeply(void *rig)
{
    enum { DEPTH = 50000 };
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .name = "recurse", .out = out, .fault = DEPTH, .items = 1), CL_COMPLETE);
    CHECK_EQUAL(rig_peek(rig, out, 0), DEPTH);
    RELEASE(out);
    return NULL;
}

TEST(a_kernel_may_need_more_stack_than_the_waiting_thread_has)
{
    struct rig *rig = rig_open_with(source, NULL);
    in_a_thread(recurse_deeply, rig, 1 << 20);
    rig_close(rig);
}

static struct rig *coroutine_rig;

static void launch_from_a_coroutine(void)
{
    CHECK(!runs_on_this_stack(coroutine_rig));
}

TEST(a_coroutine_leaves_kernels_to_the_workers)
{
    enum { SIZE = 1 << 20 };
    coroutine_rig = rig_open_with(source, NULL);
    CHECK(frame_of_a_kernel(coroutine_rig) != 0);
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = malloc(SIZE), .ss_size = SIZE};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, launch_from_a_coroutine, 0);
    CHECK_EQUAL(swapcontext(&caller, &coroutine), 0);
    free(coroutine.uc_stack.ss_sp);
    rig_close(coroutine_rig);
}

// ---- Memory

enum { WAITERS = 48 };

struct waiters {
    struct rig *rig;
    pthread_barrier_t step;
    pthread_mutex_t turn;
};

static long mapped_bytes(void)
{
    char *totals = harness_read_file("/proc/self/statm");
    long pages = strtol(totals, NULL, 10);
    free(totals);
    return pages * getpagesize();
}

static void *wait_once(void *argument)
{
    struct waiters *waiters = argument;
    pthread_barrier_wait(&waiters->step);
    pthread_barrier_wait(&waiters->step);
    pthread_mutex_lock(&waiters->turn);
    // A worker takes a launch if it is awake, or if the last one happened to be slow.
    for (int tries = 0; !runs_on_this_stack(waiters->rig) && CHECK(tries < 1000); tries++)
        usleep(1000);
    pthread_mutex_unlock(&waiters->turn);
    pthread_barrier_wait(&waiters->step);
    pthread_barrier_wait(&waiters->step);
    return NULL;
}

static void *locate_local_memory(void *page)
{
    struct rig *rig =
        rig_open_with("kernel void increment(global ulong *out, global int *in, long n)"
                      "{ local int array[1024]; *out = (ulong)array; }",
                      NULL);
    cl_mem out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .out = out, .items = 1), CL_COMPLETE);
    CHECK_CL(clEnqueueReadBuffer(rig->queue, out, CL_TRUE, 0, sizeof(void *), page, 0, NULL, NULL));
    RELEASE(out);
    rig_close(rig);
    return NULL;
}

CHILD_TEST(wait_from_many_threads)
{
    char *array = NULL;
    in_a_thread(locate_local_memory, (void *)&array, 1 << 20);
    CHECK(msync(array - (uintptr_t)array % getpagesize(), 1, MS_ASYNC) != 0); // it is unmapped

    struct waiters waiters = {rig_open_with(source, NULL), .turn = PTHREAD_MUTEX_INITIALIZER};
    CHECK(runs_on_this_stack(waiters.rig));
    recurse_deeply(waiters.rig); // the worker maps its stack now
    pthread_barrier_init(&waiters.step, NULL, WAITERS + 1);
    pthread_t threads[WAITERS];
    for (int i = 0; i < WAITERS; i++)
        pthread_create(&threads[i], NULL, wait_once, &waiters);
    pthread_barrier_wait(&waiters.step);
    long before = mapped_bytes();
    pthread_barrier_wait(&waiters.step);
    pthread_barrier_wait(&waiters.step);
    long growth = mapped_bytes() - before;
    CHECK_THAT(growth < WAITERS * (1L << 20), "the waits mapped %ld bytes", growth);
    pthread_barrier_wait(&waiters.step);
    for (int i = 0; i < WAITERS; i++)
        pthread_join(threads[i], NULL);
    rig_close(waiters.rig);
}

TEST(waiting_threads_share_a_few_runners_and_leave_none)
{
    harness_check_child("wait_from_many_threads",
                        (const char *[]){"MALLOC_ARENA_MAX=1", "WEFT_THREADS=1", "WEFT_TIER=1",
                                         "ASAN_OPTIONS=detect_stack_use_after_return=0", NULL});
}

// ---- Signals

static void *fault_with_the_least_signal_stack(void *rig)
{
    static char memory[1 << 16];
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    CHECK_EQUAL(RUN(rig, .out = out, .in = in, .items = 1), CL_COMPLETE);
    stack_t least = {.ss_sp = memory}, before;
    while (sigaltstack(&least, &before) != 0)
        least.ss_size += 512;
    usleep(1000); // the driver does not look at a thread's signals before every wait
    CHECK(!runs_on_this_stack(rig));
    CHECK_EQUAL(RUN(rig, .name = "trap", .out = out, .in = in, .items = 1), CL_OUT_OF_RESOURCES);
    sigaltstack(&before, NULL);
    RELEASE(in, out);
    return NULL;
}

TEST(a_signal_stack_that_is_too_small_is_not_relied_on)
{
    struct rig *rig = rig_open_with(source, NULL);
    in_a_thread(fault_with_the_least_signal_stack, rig, 1 << 20);
    rig_close(rig);
}

static enum { REPAIR, DO_NOTHING, GIVE_UP } volatile remedy;
static atomic_int faults;

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)context;
    char *address = info->si_addr;
    faults++;
    if (remedy == REPAIR)
        mprotect(address - (uintptr_t)address % getpagesize(), 1, PROT_READ | PROT_WRITE);
    else if (remedy == GIVE_UP)
        signal(number, SIG_DFL);
}

static int *open_host_memory(struct rig **rig)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    *rig = rig_open_with(source, NULL);
    return mmap(NULL, MANY * sizeof(int), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                0);
}

static void protect(int *memory, int access)
{
    CHECK_EQUAL(mprotect(memory, MANY * sizeof(int), access), 0);
    faults = 0;
}

static void check_repaired(const int *memory, int value)
{
    CHECK(faults >= (int)(MANY * sizeof(int)) / getpagesize());
    CHECK_EQUAL(memory[0], value);
    CHECK_EQUAL(memory[MANY - 1], value);
}

CHILD_TEST(repair_faults)
{
    struct rig *rig;
    int *memory = open_host_memory(&rig);
    cl_mem buffer = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, MANY * 4, memory, NULL);
    protect(memory, PROT_READ);
    CHECK_EQUAL(RUN(rig, .out = buffer, .in = buffer, .items = MANY), CL_COMPLETE);
    check_repaired(memory, 1);

    protect(memory, PROT_NONE);
    cl_event polled = LAUNCH(rig, .out = buffer, .in = buffer, .items = MANY);
    while (rig_status(polled) > CL_COMPLETE)
        sched_yield();
    CHECK_EQUAL(rig_end(polled), CL_COMPLETE);
    check_repaired(memory, 2);

    protect(memory, PROT_NONE);
    cl_kernel kernel = rig_kernel(rig, "increment", NULL, NULL, 0);
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, memory));
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 1, memory));
    RELEASE(buffer);
    CHECK_CL(
        clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){MANY}, NULL, 0, NULL, NULL));
    CHECK_CL(clFinish(rig->queue) | clReleaseKernel(kernel));
    check_repaired(memory, 3);

    protect(memory, PROT_READ);
    buffer = clCreateBuffer(rig->context, 0, MANY * sizeof(int), NULL, NULL);
    rig_fill(rig->queue, buffer, 4, 0, MANY * sizeof(int));
    CHECK_CL(
        clEnqueueReadBuffer(rig->queue, buffer, CL_FALSE, 0, MANY * 4, memory, 0, NULL, &polled));
    while (rig_status(polled) > CL_COMPLETE)
        sched_yield();
    CHECK_EQUAL(rig_end(polled), CL_COMPLETE);
    check_repaired(memory, 4);
    RELEASE(buffer);
    rig_close(rig);
}

TEST(the_hosts_handler_repairs_faults_in_memory_that_it_gave)
{
    harness_check_child("repair_faults", NULL);
}

CHILD_TEST(repair_nothing)
{
    struct rig *rig;
    int *memory = open_host_memory(&rig);
    cl_mem in = rig_buffer(rig, 0), out = rig_buffer(rig, 0);
    protect(memory, PROT_READ);
    CHECK_EQUAL(RUN(rig, .name = "wild", .out = out, .fault = 16, .items = 1), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(faults, 0);
    // The second time shows that the driver's handler is still in place.
    for (int i = 0; i < 3; i++) {
        remedy = i ? GIVE_UP : DO_NOTHING;
        faults = 0;
        cl_mem buffer = clCreateBuffer(rig->context, CL_MEM_USE_HOST_PTR, BYTES, memory, NULL);
        CHECK_EQUAL(RUN(rig, .out = buffer, .in = in, .items = 1), CL_OUT_OF_RESOURCES);
        CHECK(i ? faults == 1 : faults > 1);
        RELEASE(buffer);
    }
    RELEASE(in, out);
    rig_close(rig);
}

TEST(a_fault_that_the_host_does_not_repair_fails_the_command)
{
    harness_check_child("repair_nothing", NULL);
}
