#include "backend/queue/workers.h"

#include "backend/system/affinity.h"
#include "support/clock.h"
#include "support/lock.h"
#include "support/log.h"
#include "support/tally.h"
#include "support/thread.h"

#include <assert.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/param.h>

#define SPIN_TIME (200 * CLOCK_MICROSECOND)
#define SELFISH_SPIN_TIME (20 * CLOCK_MICROSECOND) // after this, other threads get the CPU first
#define RESERVATION_TIME (40 * CLOCK_MICROSECOND)

// A cluster's word has a bit for each of its workers in each of these fields.
enum field {
    FIELD_BUSY,     // claimed, or at work
    FIELD_SPINNING, // a hint

    FIELD_RESERVED, // until the worker's `reserved_until`
};

static struct cluster {
    _Alignas(128) _Atomic uint64_t word;
    _Atomic uint16_t replaced; // by helpers; changed under the scheduler's lock
} clusters[WORKERS_CLUSTERS];

enum worker_state { WORKER_ASLEEP, WORKER_SPINNING, WORKER_CALLED, WORKER_WORKING };

static struct worker {
    _Alignas(128) _Atomic int state;
    uint32_t helpers; // guarded by the scheduler's lock
    _Atomic uint64_t reserved_until;

    // These belong to whoever has claimed it, and then to the worker once it is called.
    bool has_thread;
    bool has_followers;
    struct workers_call call;
    struct worker_set followers; // to whom it passes the call on
} pool[MACHINE_MAX_WORKERS];

static uint32_t helper_count; // guarded by the scheduler's lock
static void (*worker_life)(uint32_t worker);

// ---- Placement

static struct {
    atomic_bool is_known; // and the rest is constant from then on
    const int *cpus;
    const struct machine_place *places;
    struct worker_set ranks[MACHINE_RANK_COUNT];
    uint16_t cpu_workers[AFFINITY_MAX_CPUS];
} placement;

static void set_add(struct worker_set *set, uint32_t worker)
{
    set->bits[worker / WORKERS_CLUSTER] |= 1U << worker % WORKERS_CLUSTER;
}

// Placement asks hwloc, so it waits until a worker is needed.
static void place_workers(void)
{
    placement.cpus = machine_worker_cpus();
    placement.places = machine_places();
    for (uint32_t i = 0; i < machine_worker_count(); i++) {
        if (placement.cpus)
            placement.cpu_workers[placement.cpus[i]] = (uint16_t)i;
        if (placement.places)
            set_add(&placement.ranks[placement.places[i].rank], i);
    }
    atomic_store_explicit(&placement.is_known, true, memory_order_release);
}

static bool is_placed(void)
{
    return atomic_load_explicit(&placement.is_known, memory_order_acquire);
}

void workers_prepare(void (*work)(uint32_t worker))
{
    worker_life = work;
}

uint32_t workers_here(void)
{
    if (!is_placed() || !placement.cpus)
        return 0;
    int cpu = sched_getcpu();
    return cpu >= 0 && cpu < AFFINITY_MAX_CPUS ? placement.cpu_workers[cpu] : 0;
}

const struct machine_place *workers_place(uint32_t worker)
{
    return is_placed() && placement.places ? &placement.places[worker] : NULL;
}

// ---- The clusters' words

static _Atomic uint64_t *word_of(uint32_t worker)
{
    return &clusters[worker / WORKERS_CLUSTER].word;
}

static uint64_t bit_of(uint32_t worker, enum field field)
{
    return UINT64_C(1) << (field * WORKERS_CLUSTER + worker % WORKERS_CLUSTER);
}

static uint16_t field_of(uint64_t word, enum field field)
{
    return (uint16_t)(word >> field * WORKERS_CLUSTER);
}

static uint16_t idle_in(uint32_t cluster, uint64_t word)
{
    return ~(field_of(word, FIELD_BUSY) | clusters[cluster].replaced);
}

static void change_word(uint32_t worker, uint64_t set, uint64_t cleared)
{
    _Atomic uint64_t *word = word_of(worker);
    uint64_t seen = atomic_load_explicit(word, memory_order_relaxed);
    while (!atomic_compare_exchange_weak(TALLIED(word), &seen, (seen | set) & ~cleared))
        continue;
}

// Makes those of `bits` busy that are idle, and returns them.
static uint16_t claim_in(uint32_t cluster, uint16_t bits)
{
    _Atomic uint64_t *word = &clusters[cluster].word;
    uint64_t seen = atomic_load(word), won;
    do {
        won = bits & idle_in(cluster, seen);
    } while (won && !atomic_compare_exchange_weak(TALLIED(word), &seen,
                                                  (seen | won << FIELD_BUSY * WORKERS_CLUSTER) &
                                                      ~(won << FIELD_SPINNING * WORKERS_CLUSTER |
                                                        won << FIELD_RESERVED * WORKERS_CLUSTER)));
    return (uint16_t)won;
}

// ---- Claiming

static uint16_t part_of_range(struct worker_range range, uint32_t cluster)
{
    uint32_t start = cluster * WORKERS_CLUSTER;
    uint32_t first = MAX(range.first, start) - start;
    uint32_t end = MIN(range.first + range.count - start, WORKERS_CLUSTER);
    return (uint16_t)((1U << end) - (1U << first));
}

// The idle workers of a cluster that take no more than this effort.
static uint16_t within_reach(uint32_t cluster, enum workers_effort effort)
{
    uint64_t word = atomic_load(&clusters[cluster].word);
    uint16_t idle = idle_in(cluster, word);
    if (effort == WORKERS_AWAKE)
        return idle & field_of(word, FIELD_SPINNING);
    uint16_t reserved = effort == WORKERS_SLEEPING ? idle & field_of(word, FIELD_RESERVED) : 0;
    for (; reserved; reserved &= reserved - 1) {
        uint32_t index = (uint32_t)__builtin_ctz(reserved);
        if (clock_now() < pool[cluster * WORKERS_CLUSTER + index].reserved_until)
            idle &= ~(1U << index);
    }
    return idle;
}

// Adds up to `request->count` workers to `chosen`, from the cluster of `near` outwards. They are of
// `among` unless that is NULL.
static uint32_t choose_nearest(const struct workers_request *request,
                               const struct worker_set *among, struct worker_set *chosen)
{
    struct worker_range range = request->range;
    uint32_t first = range.first / WORKERS_CLUSTER;
    uint32_t last = (range.first + range.count - 1) / WORKERS_CLUSTER;
    uint32_t home = MIN(MAX(request->near / WORKERS_CLUSTER, first), last), found = 0;
    for (uint32_t low = home, high = home, cluster = home; found < request->count;) {
        uint16_t bits = within_reach(cluster, request->effort) & part_of_range(range, cluster) &
                        ~chosen->bits[cluster] & (among ? among->bits[cluster] : UINT16_MAX);
        for (; bits && found < request->count; bits &= bits - 1, found++)
            chosen->bits[cluster] |= bits & -bits;
        if (low == first && high == last)
            break;
        cluster = low == first || (high < last && high - home <= home - low) ? ++high : --low;
    }
    return found;
}

static uint32_t choose(const struct workers_request *request, struct worker_set *chosen)
{
    struct workers_request rest = *request;
    bool has_ranks = workers_place(0);
    for (unsigned rank = 0; rank < (has_ranks ? MACHINE_RANK_COUNT : 1); rank++) {
        for (rest.effort = WORKERS_AWAKE; rest.effort <= MIN(request->effort, WORKERS_SLEEPING);
             rest.effort++)
            rest.count -= choose_nearest(&rest, has_ranks ? &placement.ranks[rank] : NULL, chosen);
    }
    rest.effort = request->effort;
    // This also finds one that has begun to spin since.
    rest.count -= choose_nearest(&rest, NULL, chosen);
    return request->count - rest.count;
}

uint32_t workers_claim(const struct workers_request *request, struct worker_set *set)
{
    struct workers_request rest = *request;
    struct worker_range range = request->range;
    *set = (struct worker_set){0};
    // Another caller may take some first, and then there may be others.
    for (bool lost = true; lost && rest.count;) {
        struct worker_set chosen = {0};
        uint32_t count = choose(&rest, &chosen);
        for (uint32_t i = range.first / WORKERS_CLUSTER;
             count && i * WORKERS_CLUSTER < range.first + range.count; i++) {
            uint16_t won = chosen.bits[i] ? claim_in(i, chosen.bits[i]) : 0;
            set->bits[i] |= won;
            rest.count -= (uint32_t)__builtin_popcount(won);
            count -= (uint32_t)__builtin_popcount(won);
        }
        lost = count;
    }
    return request->count - rest.count;
}

// ---- Calling

static void *worker_main(void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint32_t index = (uint32_t)((struct worker *)argument - pool);
    pthread_once(&once, place_workers);
    machine_bind(placement.cpus ? placement.cpus[index] : -1);
    worker_life(index);
    return NULL;
}

// Calls the first of `count` workers, who calls the others. If it has no thread and gets none, it
// is idle again.
static bool send_to_first(const uint16_t *workers, uint32_t count, struct workers_call call)
{
    struct worker *worker = &pool[workers[0]];
    worker->call = call;
    worker->has_followers = count > 1;
    if (worker->has_followers)
        worker->followers = (struct worker_set){0};
    for (uint32_t i = 1; i < count; i++)
        set_add(&worker->followers, workers[i]);
    tally_call(workers[0]);
    bool had_thread = worker->has_thread;
    worker->has_thread = true;
    bool sleeps = atomic_exchange(TALLIED(&worker->state), WORKER_CALLED) == WORKER_ASLEEP;
    if (had_thread && sleeps)
        lock_wake_one(&worker->state);
    if (had_thread || thread_start("weft-worker", worker_main, worker))
        return true;
    log_note("could not start a worker thread");
    worker->has_thread = false;
    atomic_store(&worker->state, WORKER_ASLEEP);
    change_word(workers[0], 0, bit_of(workers[0], FIELD_BUSY));
    return false;
}

bool workers_send(const struct worker_set *set, struct workers_call call)
{
    uint16_t workers[MACHINE_MAX_WORKERS];
    uint32_t count = 0, first_seat = call.seat;
    for (uint32_t i = 0; i * WORKERS_CLUSTER < machine_worker_count(); i++)
        for (uint16_t bits = set->bits[i]; bits; bits &= bits - 1)
            workers[count++] = (uint16_t)(i * WORKERS_CLUSTER + (uint32_t)__builtin_ctz(bits));
    bool all_started = true;
    uint32_t branch = (count + WORKERS_FAN_OUT - 1) / WORKERS_FAN_OUT;
    for (uint32_t next = 0; next < count;) {
        uint32_t size = MIN(branch, count - next);
        call.seat = first_seat + next;
        bool started = send_to_first(&workers[next], size, call);
        next += started ? size : 1;
        all_started &= started;
    }
    return all_started;
}

// ---- Helpers

static void stop_spinning(uint32_t worker)
{
    int spinning = WORKER_SPINNING;
    if (atomic_load_explicit(&pool[worker].state, memory_order_relaxed) == spinning)
        atomic_compare_exchange_strong(TALLIED(&pool[worker].state), &spinning, WORKER_ASLEEP);
}

void workers_reserve(uint32_t worker)
{
    atomic_store_explicit(&pool[worker].reserved_until, clock_now() + RESERVATION_TIME,
                          memory_order_relaxed);
    change_word(worker, bit_of(worker, FIELD_RESERVED), bit_of(worker, FIELD_SPINNING));
    stop_spinning(worker);
}

// Every small launch does this twice, so it is a plain store. Releasing the lock is an atomic
// exchange, which keeps it before the helper's last look at the demand.
static void toggle_replaced(uint32_t worker)
{
    _Atomic uint16_t *replaced = &clusters[worker / WORKERS_CLUSTER].replaced;
    atomic_store_explicit(replaced, *replaced ^ 1U << worker % WORKERS_CLUSTER,
                          memory_order_release);
}

bool workers_enter(uint32_t worker)
{
    assert(worker < machine_worker_count());
    if (atomic_load_explicit(&pool[worker].state, memory_order_relaxed) == WORKER_WORKING ||
        helper_count == WORKERS_HELPERS_FOR_EACH * machine_worker_count())
        return false;
    helper_count++;
    if (!pool[worker].helpers++)
        toggle_replaced(worker);
    uint64_t hints = bit_of(worker, FIELD_SPINNING) | bit_of(worker, FIELD_RESERVED);
    if (atomic_load_explicit(word_of(worker), memory_order_relaxed) & hints)
        change_word(worker, 0, hints);
    stop_spinning(worker);
    return true;
}

void workers_leave(uint32_t worker)
{
    assert(pool[worker].helpers > 0);
    helper_count--;
    if (!--pool[worker].helpers)
        toggle_replaced(worker);
}

bool workers_has_helper(uint32_t worker)
{
    return clusters[worker / WORKERS_CLUSTER].replaced >> worker % WORKERS_CLUSTER & 1;
}

// ---- A worker between calls

void workers_idle(uint32_t worker)
{
    assert(pool[worker].state == WORKER_WORKING);
    bool spins = !workers_has_helper(worker);
    atomic_store_explicit(&pool[worker].state, spins ? WORKER_SPINNING : WORKER_ASLEEP,
                          memory_order_relaxed);
    change_word(worker, spins ? bit_of(worker, FIELD_SPINNING) : 0, bit_of(worker, FIELD_BUSY));
}

bool workers_resume(uint32_t worker)
{
    if (!claim_in(worker / WORKERS_CLUSTER, 1U << worker % WORKERS_CLUSTER))
        return false;
    atomic_store_explicit(&pool[worker].state, WORKER_WORKING, memory_order_relaxed);
    return true;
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

bool workers_await_call(uint32_t index, struct workers_call *call)
{
    struct worker *worker = &pool[index];
    if (!workers_spin(stopped_spinning, worker)) {
        change_word(index, 0, bit_of(index, FIELD_SPINNING));
        stop_spinning(index);
    }
    while (atomic_load(&worker->state) == WORKER_ASLEEP)
        lock_sleep_on(&worker->state, WORKER_ASLEEP);
    assert(worker->state == WORKER_CALLED);
    atomic_store_explicit(&worker->state, WORKER_WORKING, memory_order_relaxed);
    tally_arrival(index);
    *call = worker->call;
    struct workers_call next = {call->offers, call->team, call->seat + 1};
    return !worker->has_followers || workers_send(&worker->followers, next);
}

void workers_forget_workers(void)
{
    // Workers that were never used are left alone, so that their pages stay untouched.
    for (uint32_t i = 0; i < MACHINE_MAX_WORKERS; i++) {
        if (pool[i].state != WORKER_ASLEEP || pool[i].has_thread || pool[i].helpers)
            memset(&pool[i], 0, sizeof pool[i]);
    }
    memset(clusters, 0, sizeof clusters);
    helper_count = 0;
}
