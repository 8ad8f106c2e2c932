#include "backend/queue/workers.h"

#include "backend/system/affinity.h"
#include "support/clock.h"
#include "support/lock.h"
#include "support/log.h"
#include "support/thread.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#define SPIN_TIME (200 * CLOCK_MICROSECOND)
#define SELFISH_SPIN_TIME (20 * CLOCK_MICROSECOND) // after this, other threads get the CPU first
#define RESERVATION_TIME (40 * CLOCK_MICROSECOND)

enum worker_state { WORKER_ASLEEP, WORKER_SPINNING, WORKER_CALLED, WORKER_WORKING };

struct worker {
    // Changed under the lock, except that a worker itself goes from spinning to asleep.
    _Alignas(128) _Atomic int state;
    atomic_bool has_thread;
    uint32_t helpers;
    uint64_t reserved_until;
};

static struct worker pool[MACHINE_MAX_WORKERS];
static struct worker_set wake_ups;
static bool has_wake_ups;
static uint32_t helper_count;
static void (*worker_life)(uint32_t worker);

static const int *worker_cpus;
static uint16_t cpu_workers[AFFINITY_MAX_CPUS];

static void place_workers(void)
{
    worker_cpus = machine_worker_cpus();
    for (uint32_t i = 0; worker_cpus && i < machine_worker_count(); i++)
        cpu_workers[worker_cpus[i]] = (uint16_t)i;
}

static atomic_bool placed;

// Placement asks hwloc, so it waits until a worker is needed.
static void place_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, place_workers);
    atomic_store_explicit(&placed, true, memory_order_release);
}

void workers_prepare(void (*work)(uint32_t worker))
{
    worker_life = work;
}

uint32_t workers_here(void)
{
    if (!atomic_load_explicit(&placed, memory_order_acquire) || !worker_cpus)
        return 0;
    int cpu = sched_getcpu();
    return cpu >= 0 && cpu < AFFINITY_MAX_CPUS ? cpu_workers[cpu] : 0;
}

static bool set_has(const struct worker_set *set, uint32_t worker)
{
    return set->bits[worker / 64] >> (worker % 64) & 1;
}

static void set_add(struct worker_set *set, uint32_t worker)
{
    set->bits[worker / 64] |= UINT64_C(1) << (worker % 64);
}

static bool is_reserved(struct worker *worker)
{
    if (worker->reserved_until && clock_now() >= worker->reserved_until)
        worker->reserved_until = 0;
    return worker->reserved_until != 0;
}

static bool call(uint32_t index, enum workers_effort effort)
{
    struct worker *worker = &pool[index];
    int state = atomic_load_explicit(&worker->state, memory_order_relaxed);
    if (worker->helpers || state == WORKER_WORKING)
        return false;
    if (state == WORKER_CALLED)
        return true;
    if (state == WORKER_ASLEEP &&
        (effort == WORKERS_AWAKE || (effort == WORKERS_SLEEPING && is_reserved(worker))))
        return false;
    if (atomic_exchange(&worker->state, WORKER_CALLED) == WORKER_ASLEEP) {
        set_add(&wake_ups, index);
        has_wake_ups = true;
    }
    return true;
}

uint32_t workers_call(struct worker_range range, uint32_t wanted, enum workers_effort effort,
                      struct worker_set *counted)
{
    uint32_t found = 0;
    for (uint32_t i = range.first; found < wanted && i < range.first + range.count; i++) {
        if (!set_has(counted, i) && call(i, effort)) {
            set_add(counted, i);
            found++;
        }
    }
    return found;
}

static bool is_busy(uint32_t worker)
{
    return atomic_load_explicit(&pool[worker].state, memory_order_relaxed) == WORKER_WORKING;
}

static void stop_spinning(struct worker *worker)
{
    int spinning = WORKER_SPINNING;
    if (atomic_load_explicit(&worker->state, memory_order_relaxed) == spinning)
        atomic_compare_exchange_strong(&worker->state, &spinning, WORKER_ASLEEP);
}

void workers_reserve(uint32_t worker)
{
    pool[worker].reserved_until = clock_now() + RESERVATION_TIME;
    stop_spinning(&pool[worker]);
}

bool workers_enter(uint32_t worker)
{
    assert(worker < machine_worker_count());
    if (is_busy(worker) || helper_count == WORKERS_HELPERS_FOR_EACH * machine_worker_count())
        return false;
    helper_count++;
    pool[worker].helpers++;
    pool[worker].reserved_until = 0;
    stop_spinning(&pool[worker]);
    return true;
}

void workers_leave(uint32_t worker)
{
    assert(pool[worker].helpers > 0);
    pool[worker].helpers--;
    helper_count--;
}

bool workers_has_helper(uint32_t worker)
{
    return pool[worker].helpers != 0;
}

void workers_work(uint32_t worker)
{
    atomic_store_explicit(&pool[worker].state, WORKER_WORKING, memory_order_relaxed);
}

void workers_idle(uint32_t worker)
{
    assert(is_busy(worker));
    atomic_store_explicit(&pool[worker].state,
                          pool[worker].helpers ? WORKER_ASLEEP : WORKER_SPINNING,
                          memory_order_relaxed);
}

bool workers_spin(bool (*done)(const void *context), const void *context)
{
    uint64_t began = clock_now();
    for (uint64_t waited = 0; waited < SPIN_TIME; waited = clock_now() - began) {
        for (int i = 0; i < 32; i++) {
            if (done(context))
                return true;
            lock_pause();
        }
        if (waited > SELFISH_SPIN_TIME)
            sched_yield();
    }
    return done(context);
}

static bool stopped_spinning(const void *context)
{
    const struct worker *worker = context;
    return atomic_load_explicit(&worker->state, memory_order_relaxed) != WORKER_SPINNING;
}

void workers_await_call(uint32_t index)
{
    struct worker *worker = &pool[index];
    if (!workers_spin(stopped_spinning, worker))
        stop_spinning(worker);
    while (atomic_load(&worker->state) == WORKER_ASLEEP)
        lock_sleep_on(&worker->state, WORKER_ASLEEP);
}

static void *worker_main(void *argument)
{
    uint32_t index = (uint32_t)((struct worker *)argument - pool);
    place_once();
    machine_bind(worker_cpus ? worker_cpus[index] : -1);
    worker_life(index);
    return NULL;
}

bool workers_take_wake_ups(struct worker_set *sleepers)
{
    if (!has_wake_ups)
        return false;
    *sleepers = wake_ups;
    wake_ups = (struct worker_set){0};
    has_wake_ups = false;
    return true;
}

static bool wake(struct worker *worker)
{
    if (atomic_exchange(&worker->has_thread, true)) {
        lock_wake_one(&worker->state);
        return true;
    }
    if (thread_start("weft-worker", worker_main, worker))
        return true;
    log_note("could not start a worker thread");
    atomic_store(&worker->has_thread, false);
    atomic_store(&worker->state, WORKER_ASLEEP);
    return false;
}

bool workers_wake(const struct worker_set *sleepers)
{
    bool all_woken = true;
    for (uint32_t word = 0; word < WORKERS_WORDS; word++) {
        for (uint64_t bits = sleepers->bits[word]; bits; bits &= bits - 1)
            all_woken &= wake(&pool[word * 64 + (uint32_t)__builtin_ctzll(bits)]);
    }
    return all_woken;
}

void workers_forget_workers(void)
{
    // Workers that were never used are left alone, so that their pages stay untouched.
    for (uint32_t i = 0; i < MACHINE_MAX_WORKERS; i++) {
        if (pool[i].state != WORKER_ASLEEP || pool[i].has_thread || pool[i].helpers)
            memset(&pool[i], 0, sizeof pool[i]);
    }
    wake_ups = (struct worker_set){0};
    has_wake_ups = false;
    helper_count = 0;
}
