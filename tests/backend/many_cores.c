// Counts what the scheduler does on machines that hwloc makes up. A unit of work sleeps, so that
// any number of them run at once on two CPUs. `WEFT_LOG=1 test_backend_many_cores` prints the
// counts.
#include "backend/queue/runner.h"
#include "backend/queue/stream.h"
#include "backend/queue/workers.h"
#include "support/clock.h"
#include "support/tally.h"
#include "tests/harness/harness.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LAUNCHES = 8, UNITS_FOR_EACH = 8, LINE_BYTES = 128, LINES = 1 << 14 };
#define UNIT_TIME (2 * CLOCK_MILLISECOND)

// No unit here is a kernel's.
bool runner_may_run_here(uint64_t now)
{
    (void)now;
    return true;
}

// ---- The tally

static struct {
    _Atomic uint64_t locks, contended, calls, pieces, stolen, off_node, longest_chain;
    _Atomic uint64_t slow_units, fast_units;
} counts;

static struct {
    _Atomic uintptr_t last_thread;
    _Atomic uint64_t moves;
} lines[LINES];

static _Atomic uint64_t chain_to[MACHINE_MAX_WORKERS];
static __thread struct {
    uint32_t worker; // a helper replaces the first
    uint64_t chain;  // the wake-ups in a row that have led here
} self;

static void raise_to(_Atomic uint64_t *highest, uint64_t value)
{
    for (uint64_t seen = *highest;
         seen < value && !atomic_compare_exchange_weak(highest, &seen, value);)
        continue;
}

void tally_lock(void)
{
    counts.locks++;
}

// It is contended if it takes the cache line from another thread.
void tally_update(const volatile void *word)
{
    size_t line = (uintptr_t)word / LINE_BYTES % LINES;
    if (atomic_exchange(&lines[line].last_thread, (uintptr_t)&self) != (uintptr_t)&self) {
        counts.contended++;
        lines[line].moves++;
    }
}

void tally_call(uint32_t worker)
{
    counts.calls++;
    chain_to[worker] = ++self.chain;
    raise_to(&counts.longest_chain, self.chain);
}

void tally_arrival(uint32_t worker)
{
    self.worker = worker;
    self.chain = chain_to[worker];
}

// ---- Commands

static void begin(struct command *command)
{
    (void)command;
    self.chain = 0;
}

static void sleep_through(struct command *command, uint64_t first, uint64_t end)
{
    const struct machine_place *places = machine_places(), *here = &places[self.worker];
    bool is_slow = here->rank == MACHINE_RANK_SLOW;
    counts.pieces++;
    uint64_t home = first * machine_worker_count() / command->units;
    counts.stolen += home != self.worker;
    counts.off_node += places[home].node != here->node;
    *(is_slow ? &counts.slow_units : &counts.fast_units) += end - first;
    // Some parts of the range cost more, so that there is something to steal.
    clock_sleep((end - first) * UNIT_TIME * (is_slow ? 3 : 1) * (home % 8 == 3 ? 3 : 1));
    self.chain = 0;
}

static void ignore(struct stream *stream)
{
    (void)stream;
}

static struct stream *open_stream(void)
{
    static struct stream_family family;
    static struct stream stream;
    static const struct stream_hooks hooks = {.destroy = ignore};
    stream_family_init(&family);
    CHECK(stream_init(&stream, &family, &hooks, (struct worker_range){0, machine_worker_count()}));
    return &stream;
}

static void submit(struct stream *stream, const struct command_type *type, uint64_t units)
{
    struct command *command = command_create(type, 0, 0);
    command->units = units;
    command->cost = units * UNIT_TIME;
    CHECK(stream_submit(stream, &command, 1, &(struct stream_order){.options = STREAM_BLOCKING}));
}

static const struct command_type sleeping = {"sleep", .start = begin, .run = sleep_through};

// The first launch starts the threads, and is not counted.
static void count_launches(struct stream *stream, uint64_t units)
{
    submit(stream, &sleeping, (uint64_t)machine_worker_count() * UNITS_FOR_EACH);
    CHECK(stream_finish(stream));
    clock_sleep(20 * CLOCK_MILLISECOND);
    counts.locks = counts.contended = counts.calls = counts.pieces = counts.stolen =
        counts.off_node = 0;
    counts.longest_chain = counts.slow_units = counts.fast_units = 0;
    for (size_t i = 0; i < LINES; i++)
        lines[i].moves = 0;
    for (int i = 0; i < LAUNCHES; i++) {
        submit(stream, &sleeping, units);
        CHECK(stream_finish(stream));
    }
    CHECK_EQUAL(counts.slow_units + counts.fast_units, units * LAUNCHES);
}

// ---- Launches that fill the machine

CHILD_TEST(count)
{
    uint32_t workers = machine_worker_count();
    count_launches(open_stream(), (uint64_t)workers * UNITS_FOR_EACH);
    uint64_t busiest = 0, levels = 1;
    for (size_t i = 0; i < LINES; i++)
        busiest = MAX(busiest, lines[i].moves);
    for (uint32_t reached = WORKERS_FAN_OUT; reached < workers; reached *= WORKERS_FAN_OUT)
        levels++;
    printf("%3u workers: %4.1f locks, %4lu contended atomics and %2lu on one line, a chain of %2lu "
           "wake-ups, %4.1f%% of pieces stolen and %4.1f%% off their node\n",
           workers, (double)counts.locks / LAUNCHES, counts.contended / LAUNCHES,
           busiest / LAUNCHES, counts.longest_chain,
           100.0 * (double)counts.stolen / (double)counts.pieces,
           100.0 * (double)counts.off_node / (double)counts.pieces);
    // To make the command, enqueue it, wait for it, end it and recycle it; and the waiter's sleep.
    CHECK(counts.locks <= UINT64_C(10) * LAUNCHES);
    CHECK(counts.longest_chain > 1 && counts.longest_chain <= WORKERS_FAN_OUT * (levels + 1));
    CHECK(busiest <= UINT64_C(4) * WORKERS_CLUSTER * LAUNCHES);
    CHECK(counts.off_node * 3 < counts.stolen); // stealing at random would give half
}

static void run_on(const char *test, const char *machine)
{
    struct harness_outcome outcome = harness_spawn(
        test, (const char *[]){machine, "WEFT_THREADS", "HWLOC_THISSYSTEM", "WEFT_LOG", NULL});
    CHECK_THAT(outcome.status == 0, "%s: %s", machine, outcome.output);
    if (getenv("WEFT_LOG"))
        fputs(outcome.output, stdout);
    free(outcome.output);
}

TEST(a_launch_takes_as_many_locks_on_any_machine_and_wakes_a_tree)
{
    run_on("count", "HWLOC_SYNTHETIC=pack:1 numa:1 l3:1 core:8 pu:1");
    run_on("count", "HWLOC_SYNTHETIC=pack:2 numa:1 l3:2 core:8 pu:1");
    run_on("count", "HWLOC_SYNTHETIC=pack:2 numa:1 l3:8 core:8 pu:1");
}

// ---- A hybrid CPU, whose first eight cores are the slow ones

static const char *hybrid_machine(void)
{
    static char setting[512];
    snprintf(setting, sizeof setting, "HWLOC_XMLFILE=%s/hybrid.xml", harness_scratch());
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_synthetic(topology, "pack:1 numa:1 l3:1 l2:4 core:4 pu:1");
    hwloc_topology_load(topology);
    hwloc_bitmap_t cores = hwloc_bitmap_alloc();
    for (int speed = 0; speed < 2; speed++) {
        hwloc_bitmap_from_ulong(cores, 0xffUL << 8 * speed);
        CHECK_EQUAL(hwloc_cpukinds_register(topology, cores, speed, 0, NULL, 0), 0);
    }
    CHECK_EQUAL(hwloc_topology_export_xml(topology, strchr(setting, '=') + 1, 0), 0);
    hwloc_bitmap_free(cores);
    hwloc_topology_destroy(topology);
    return setting;
}

CHILD_TEST(hybrid)
{
    struct stream *stream = open_stream();
    count_launches(stream, UINT64_C(16) * UNITS_FOR_EACH);
    CHECK(counts.fast_units > counts.slow_units * 3 / 2);
    // The waiting thread is on a slow core, and calls only as many as the launch can feed.
    count_launches(stream, 6);
    CHECK(counts.calls <= UINT64_C(6) * LAUNCHES);
    CHECK(counts.slow_units <= LAUNCHES);
}

TEST(fast_cores_are_called_first_and_take_over_from_slow_ones)
{
    run_on("count", hybrid_machine());
    run_on("hybrid", hybrid_machine());
}

// ---- Commands side by side

enum { SIDE_BY_SIDE = 4, UNITS_SIDE_BY_SIDE = 4 };
static _Atomic int units_present;

// Returns once every unit of every command is here.
static void meet(struct command *command, uint64_t first, uint64_t end)
{
    (void)command, (void)first, (void)end;
    units_present++;
    uint64_t deadline = clock_now() + 20 * CLOCK_SECOND;
    while (units_present < SIDE_BY_SIDE * UNITS_SIDE_BY_SIDE && clock_now() < deadline)
        clock_sleep(CLOCK_MILLISECOND);
    CHECK_EQUAL(units_present, SIDE_BY_SIDE * UNITS_SIDE_BY_SIDE);
}

CHILD_TEST(side_by_side)
{
    static const struct command_type meeting = {"meet", .run = meet};
    struct stream *stream = open_stream();
    stream->in_order = false;
    for (int i = 0; i < SIDE_BY_SIDE; i++)
        submit(stream, &meeting, UNITS_SIDE_BY_SIDE);
    CHECK(stream_finish(stream));
}

TEST(independent_commands_share_the_machine)
{
    run_on("side_by_side", "HWLOC_SYNTHETIC=pack:1 numa:1 l3:1 core:16 pu:1");
}
