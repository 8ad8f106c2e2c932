// Plays each scenario again and again, and refuses its first request, then its second, and so on.
// After each refusal, the scenario must go through with no error, and leave nothing behind.
#include "tests/no_memory/refusals.h"
#include "tests/no_memory/scenarios.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Only a hang, or a leak that is waited for in vain, gets this far.
enum { PATIENCE_SECONDS = 60 };

// Sanitizers and emulators make a process ten times as costly, so there only some plans are tried.
// ASan still sees each single refusal, since what goes wrong after one is what it finds.
#if defined(__SANITIZE_THREAD__)
enum { SINGLE_STRIDE = 7, LASTING_STRIDE = 17 };
#elif defined(__SANITIZE_ADDRESS__)
enum { SINGLE_STRIDE = 1, LASTING_STRIDE = 17 };
#else
enum { SINGLE_STRIDE = 1, LASTING_STRIDE = 1 };
#endif
enum { EMULATED_STRIDE = 7 };

struct leftovers {
    long blocks;
    long descriptors;
    long kernel_mappings;
};

// Shared with the processes that play.
struct sweep {
    scenario_function *scenario;
    struct refusal_plan plan;
    bool keeps_compiler;
    bool needs_every_kind;
    int serial;
    const char *activity;
    bool refused;
    long refusals[REFUSAL_KIND_COUNT];
    struct leftovers allowed;
};

static long count_descriptors(void)
{
    long count = 0;
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; (entry = readdir(folder));)
        count++;
    closedir(folder);
    return count;
}

static long count_kernel_mappings(void)
{
    long count = 0;
    char *maps = harness_read_file("/proc/self/maps");
    for (const char *line = strtok(maps, "\n"); line; line = strtok(NULL, "\n"))
        count += strstr(line, "/entries-") || strstr(line, "weft-kernel");
    free(maps);
    return count;
}

static struct leftovers find_leftovers(void)
{
    return (struct leftovers){refusals_live_blocks(), count_descriptors(), count_kernel_mappings()};
}

// On a thread of its own, whose end frees what the driver keeps for each thread.
static void *play_twice(void *argument)
{
    struct sweep *sweep = argument;
    refusals_watch_this_thread();
    sweep->activity = "playing";
    refusals_begin(sweep->plan);
    scenarios_play(sweep->scenario, sweep->serial);
    sweep->refused = refusals_any();
    for (int kind = 0; kind < REFUSAL_KIND_COUNT; kind++)
        sweep->refusals[kind] += refusals_made(kind);
    sweep->activity = "playing again";
    refusals_begin((struct refusal_plan){0});
    scenarios_play(sweep->scenario, sweep->serial);
    return NULL;
}

static void await_no_leftovers(struct sweep *sweep)
{
    for (;; usleep(100)) {
        if (!sweep->keeps_compiler) // one that was busy in the background has stayed
            clUnloadPlatformCompiler(harness_platform());
        struct leftovers found = find_leftovers();
        sweep->activity = found.blocks > sweep->allowed.blocks             ? "leaking a block"
                          : found.descriptors > sweep->allowed.descriptors ? "leaking a descriptor"
                          : found.kernel_mappings                          ? "leaking a kernel"
                                                                           : NULL;
        if (!sweep->activity)
            return;
    }
}

static void play(struct sweep *sweep)
{
    alarm(PATIENCE_SECONDS);
    sweep->serial++;
    pthread_t thread;
    if (pthread_create(&thread, NULL, play_twice, sweep) || pthread_join(thread, NULL))
        abort();
    if (!sweep->keeps_compiler)
        clUnloadPlatformCompiler(harness_platform());
    if (sweep->plan.first)
        await_no_leftovers(sweep);
    else
        sweep->allowed = find_leftovers();
}

// This process makes no OpenCL object, so a child meets all that the driver does at first use.
static bool in_child(void (*body)(struct sweep *), struct sweep *sweep)
{
    pid_t child = fork();
    if (child == 0) {
        static char buffer[BUFSIZ];
        dup2(memfd_create("printed", 0), STDOUT_FILENO);
        setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
        body(sweep);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return CHECK_THAT(status == 0, "with request %ld%s refused, it ended with status %#x while %s",
                      sweep->plan.first, sweep->plan.lasting ? " and all later ones" : "", status,
                      sweep->activity);
}

static struct sweep *begin_sweep(scenario_function *scenario)
{
    static int serial;
    // Two workers are enough for the pool, and never need hwloc.
    setenv("WEFT_THREADS", "2", 1);
    harness_platform();
    struct sweep *sweep =
        mmap(NULL, sizeof *sweep, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *sweep = (struct sweep){.scenario = scenario, .serial = serial += 10000};
    return sweep;
}

static int stride_of(const struct sweep *sweep)
{
    struct refusal_plan plan = sweep->plan;
    if (plan.threads_only || !plan.first || (sweep->needs_every_kind && !plan.lasting))
        return 1;
    if (harness_emulator())
        return EMULATED_STRIDE;
    return plan.lasting ? LASTING_STRIDE : SINGLE_STRIDE;
}

// Moves on to the next plan. Returns false once both kinds have outlasted the scenario.
static bool advance(struct sweep *sweep)
{
    if (!sweep->plan.first || sweep->refused) {
        sweep->plan.first += stride_of(sweep);
        return true;
    }
    sweep->plan.first = 1;
    return sweep->plan.lasting = !sweep->plan.lasting;
}

static void sweep_in_new_processes(struct sweep *sweep)
{
    // The first run fills the cache, and the second shows what a run with no refusal keeps.
    bool passed = in_child(play, sweep);
    passed = passed && in_child(play, sweep);
    while (passed && advance(sweep))
        passed = in_child(play, sweep);
}

static void check_scenario(scenario_function *scenario)
{
    struct sweep *sweep = begin_sweep(scenario);
    sweep_in_new_processes(sweep);
    CHECK(sweep->refusals[REFUSAL_BLOCK] > 0);
}

#define SCENARIO(name)                                                                             \
    TEST(name)                                                                                     \
    {                                                                                              \
        check_scenario(scenario_##name);                                                           \
    }

SCENARIO(buffers)
SCENARIO(images)
SCENARIO(events)
SCENARIO(shared_memory)
SCENARIO(sub_devices)
SCENARIO(faults)
SCENARIO(retries)
SCENARIO(command_buffers)
SCENARIO(printing)
SCENARIO(linking)
SCENARIO(spirv)
SCENARIO(new_build)

TEST(launches)
{
    struct sweep *sweep = begin_sweep(scenario_launches);
    sweep->needs_every_kind = true;
    sweep_in_new_processes(sweep);
    // Whether a worker is ever called for depends on timing. The next test makes sure of one.
    for (int kind = 0; kind < REFUSAL_KIND_COUNT; kind++)
        CHECK(kind == REFUSAL_THREAD || sweep->refusals[kind] > 0);
}

TEST(no_work_is_lost_when_workers_cannot_start)
{
    scenario_function *scenarios[] = {scenario_events, scenario_launches, scenario_sub_devices};
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        struct sweep *sweep = begin_sweep(scenarios[i]);
        sweep->plan.threads_only = true;
        sweep_in_new_processes(sweep);
        CHECK(sweep->refusals[REFUSAL_THREAD] > 0);
    }
}

static void sweep_in_this_process(struct sweep *sweep)
{
    sweep->keeps_compiler = true;
    do
        play(sweep);
    while (advance(sweep));
}

// One process, since starting the compiler each time would take too long.
TEST(new_kernel)
{
    struct sweep *sweep = begin_sweep(scenario_new_kernel);
    in_child(sweep_in_this_process, sweep);
    CHECK(sweep->refusals[REFUSAL_BLOCK] > 0);
}
