// Runs for SOAK_SECONDS, and builds SOAK_PROGRAMS programs meanwhile, in phases of equal length.
// After each, everything is released, and what the process and its compilers still hold is
// measured.
#include "tests/soak/soak.h"

#include "tests/api/rig.h"
#include "tests/soak/footprint.h"

#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { PHASES = 10, COMPARED_PHASES = 3, GRAPH_THREADS = 4, BUILD_THREADS = 2, FAIL_EVERY = 40 };

// Room for what is bounded but comes late: recycled commands, the C library's arenas and stacks,
// one more compiler, and the work of a background compile.
static const struct footprint host_slack = {{[FOOTPRINT_DESCRIPTORS] = 3,
                                             [FOOTPRINT_MAPPINGS] = 48,
                                             [FOOTPRINT_RESIDENT_KIB] = 4 << 10,
                                             [FOOTPRINT_HEAP_KIB] = 384}};
static const struct footprint compiler_slack = {
    {[FOOTPRINT_DESCRIPTORS] = 2, [FOOTPRINT_MAPPINGS] = 32, [FOOTPRINT_RESIDENT_KIB] = 16 << 10}};

struct run {
    struct soak_phase phase;
    double began, seconds; // of this phase
    long first_program, program_count;
    atomic_long programs_taken;
    atomic_long launches;
    _Atomic uint64_t seed;
    atomic_bool context_destroyed;
};

struct graph_thread {
    pthread_t thread;
    struct run *run;
    struct soak_totals totals;
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static long setting(const char *name, long usual)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

// Builds are spread over the first nine tenths of a phase.
static double time_of_build(const struct run *run, long index)
{
    return run->began + 0.9 * run->seconds * (double)index / (double)run->program_count;
}

static void *build_programs(void *argument)
{
    struct run *run = argument;
    cl_command_queue queue = clCreateCommandQueue(run->phase.context, harness_device(), 0, NULL);
    for (long index; (index = run->programs_taken++) < run->program_count;) {
        while (now() < time_of_build(run, index))
            usleep(2000);
        long serial = run->first_program + index;
        run->launches += programs_run(&run->phase, queue, serial);
        if (serial % FAIL_EVERY == 0)
            programs_fail(&run->phase);
    }
    CHECK_CL(clReleaseCommandQueue(queue));
    return NULL;
}

static bool builds_are_late(const struct run *run)
{
    long taken = run->programs_taken;
    return taken < run->program_count && now() > time_of_build(run, taken) + run->seconds / 20;
}

// Graphs give way to builds, so a slow machine still reaches the count in time.
static void *run_graphs(void *argument)
{
    struct graph_thread *self = argument;
    struct run *run = self->run;
    do {
        graphs_run(&run->phase, run->seed++, &self->totals);
        while (builds_are_late(run))
            usleep(10000);
    } while (now() < run->began + run->seconds);
    return NULL;
}

static void ignore_report(const char *message, const void *details, size_t size, void *data)
{
    (void)message, (void)details, (void)size, (void)data;
}

static void note_destruction(cl_context context, void *run)
{
    (void)context;
    ((struct run *)run)->context_destroyed = true;
}

static void open_phase(struct run *run)
{
    cl_device_id device = harness_device();
    const char *source = graphs_source;
    cl_context context = clCreateContext(NULL, 1, &device, ignore_report, NULL, NULL);
    run->phase = (struct soak_phase){
        context, clCreateProgramWithSource(context, 1, &source, NULL, NULL),
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, NULL)};
    CHECK_CL(clBuildProgram(run->phase.program, 0, NULL, NULL, NULL, NULL));
    run->context_destroyed = false;
    CHECK_CL(clSetContextDestructorCallback(context, note_destruction, run));
}

static void close_phase(struct run *run, long tallied)
{
    struct soak_phase *phase = &run->phase;
    cl_command_queue queue = clCreateCommandQueue(phase->context, harness_device(), 0, NULL);
    int tally = -1;
    CHECK_CL(
        clEnqueueReadBuffer(queue, phase->tally, CL_TRUE, 0, sizeof tally, &tally, 0, NULL, NULL));
    CHECK_EQUAL(tally, tallied);
    CHECK_CL(clReleaseCommandQueue(queue) | clReleaseMemObject(phase->tally) |
             clReleaseProgram(phase->program) | clReleaseContext(phase->context));
    while (!run->context_destroyed)
        sched_yield();
    cl_ulong mapped = 1;
    CHECK_CL(EXTENSION(clTrimPoolWEFT)(harness_context(), 0));
    CHECK_CL(EXTENSION(clGetPoolInfoWEFT)(harness_context(), CL_POOL_MAPPED_BYTES_WEFT,
                                          sizeof mapped, &mapped, NULL));
    CHECK_EQUAL(mapped, 0);
}

static void run_phase(struct run *run, struct soak_totals *totals)
{
    pthread_t builders[BUILD_THREADS];
    struct graph_thread runners[GRAPH_THREADS];
    open_phase(run);
    run->programs_taken = 0;
    for (int i = 0; i < BUILD_THREADS; i++)
        pthread_create(&builders[i], NULL, build_programs, run);
    for (int i = 0; i < GRAPH_THREADS; i++) {
        runners[i] = (struct graph_thread){.run = run};
        pthread_create(&runners[i].thread, NULL, run_graphs, &runners[i]);
    }
    for (int i = 0; i < BUILD_THREADS; i++)
        pthread_join(builders[i], NULL);
    long tallied = 0;
    for (int i = 0; i < GRAPH_THREADS; i++) {
        pthread_join(runners[i].thread, NULL);
        totals->commands += runners[i].totals.commands;
        totals->faults += runners[i].totals.faults;
        tallied += runners[i].totals.tallied;
    }
    close_phase(run, tallied);
}

// Only early on, since a new compiler would hide what the old one had gathered.
static void kill_compilers(void)
{
    pid_t processes[64];
    for (int i = harness_list_compilers(processes, COUNT_OF(processes)); i-- > 0;)
        kill(processes[i], SIGKILL);
}

// A sanitizer holds freed memory back, and maps more for each new thread.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { JUDGED_MEASURES = FOOTPRINT_DESCRIPTORS + 1 };
#else
enum { JUDGED_MEASURES = FOOTPRINT_MEASURES };
#endif

// Compares the least of the last phases with the most of the first, since single ones are noisy.
static void check_flat(const char *whose, const struct footprint phases[PHASES],
                       struct footprint slack)
{
    static const char *const names[] = {"descriptors", "mappings", "resident KiB", "heap KiB"};
    // An emulator's own memory would count as the host's.
    int judged = harness_emulator() ? FOOTPRINT_DESCRIPTORS + 1 : JUDGED_MEASURES;
    for (int measure = 0; measure < judged; measure++) {
        long early = 0, late = LONG_MAX;
        for (int i = 0; i < COMPARED_PHASES; i++) {
            early = MAX(early, phases[i].of[measure]);
            late = MIN(late, phases[PHASES - 1 - i].of[measure]);
        }
        CHECK_THAT(late <= early + slack.of[measure], "%s %s went from %ld to %ld", whose,
                   names[measure], early, late);
    }
}

static void print_footprint(struct footprint footprint, int measures)
{
    printf(" |");
    for (int i = 0; i < measures; i++)
        printf(" %*ld", i < FOOTPRINT_RESIDENT_KIB ? 5 : 9, footprint.of[i]);
}

TEST(results_stay_right_and_the_footprint_flat)
{
    long programs = setting("SOAK_PROGRAMS", 100);
    double seconds = (double)setting("SOAK_SECONDS", 3), began = now();
    struct run run = {.seed = setting("SOAK_SEED", 1), .seconds = seconds / PHASES};
    struct soak_totals totals = {0};
    struct footprint hosts[PHASES], compilers[PHASES];
    // Small, so that a long run trims it many times.
    setenv("WEFT_CACHE_SIZE", "8", 0);
    // Otherwise each thread's arena keeps megabytes that the models have freed.
    mallopt(M_TRIM_THRESHOLD, 256 << 10);
    puts("\nseconds programs launched   commands  faults |   fds  maps       KiB  heap KiB |"
         "   fds  maps weftc KiB");
    for (int i = 0; i < PHASES; i++) {
        run.began = began + run.seconds * i;
        run.first_program = programs * i / PHASES;
        run.program_count = programs * (i + 1) / PHASES - run.first_program;
        run_phase(&run, &totals);
        printf("%7.1f %8ld %8ld %10ld %7ld", now() - began, run.first_program + run.program_count,
               (long)run.launches, totals.commands, totals.faults);
        print_footprint(hosts[i] = footprint_of_host(), FOOTPRINT_MEASURES);
        print_footprint(compilers[i] = footprint_of_compilers(), FOOTPRINT_HEAP_KIB);
        putchar('\n');
        if (CU_get_number_of_failures())
            return;
        if (i == 0)
            kill_compilers();
    }
    CHECK(totals.faults > 0 && run.launches > 0);
    check_flat("the host's", hosts, host_slack);
    check_flat("weftc's", compilers, compiler_slack);
}
