#include "backend/queue/workers.h"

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

enum seat_state { SEAT_ASLEEP, SEAT_SPINNING, SEAT_CALLED, SEAT_WORKING };

struct seat {
    // Changed under the lock, except that a worker itself goes from spinning to asleep.
    _Alignas(128) _Atomic int state;
    atomic_bool has_thread;
    uint32_t guests;
    uint64_t reserved_until;
};

static struct seat seats[MACHINE_MAX_SEATS];
static struct seat_set wake_ups;
static bool has_wake_ups;
static void (*worker_life)(uint32_t seat);

static const int *seat_cpus;
static uint16_t cpu_seats[CPU_SETSIZE];

static void place_seats(void)
{
    seat_cpus = machine_seat_cpus();
    for (uint32_t i = 0; seat_cpus && i < machine_seat_count(); i++)
        cpu_seats[seat_cpus[i]] = (uint16_t)i;
}

static atomic_bool placed;

// Placement asks hwloc, so it waits until a worker is needed.
static void place_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, place_seats);
    atomic_store_explicit(&placed, true, memory_order_release);
}

void seats_prepare(void (*work)(uint32_t seat))
{
    worker_life = work;
}

uint32_t seats_here(void)
{
    if (!atomic_load_explicit(&placed, memory_order_acquire) || !seat_cpus)
        return 0;
    int cpu = sched_getcpu();
    return cpu >= 0 && cpu < CPU_SETSIZE ? cpu_seats[cpu] : 0;
}

static bool set_has(const struct seat_set *set, uint32_t seat)
{
    return set->bits[seat / 64] >> (seat % 64) & 1;
}

static void set_add(struct seat_set *set, uint32_t seat)
{
    set->bits[seat / 64] |= UINT64_C(1) << (seat % 64);
}

static bool is_reserved(struct seat *seat)
{
    if (seat->reserved_until && clock_now() >= seat->reserved_until)
        seat->reserved_until = 0;
    return seat->reserved_until != 0;
}

static bool call(uint32_t index, enum seats_effort effort)
{
    struct seat *seat = &seats[index];
    int state = atomic_load_explicit(&seat->state, memory_order_relaxed);
    if (seat->guests || state == SEAT_WORKING)
        return false;
    if (state == SEAT_CALLED)
        return true;
    if (state == SEAT_ASLEEP &&
        (effort == SEATS_AWAKE || (effort == SEATS_SLEEPING && is_reserved(seat))))
        return false;
    if (atomic_exchange(&seat->state, SEAT_CALLED) == SEAT_ASLEEP) {
        set_add(&wake_ups, index);
        has_wake_ups = true;
    }
    return true;
}

uint32_t seats_call(struct seat_range range, uint32_t wanted, enum seats_effort effort,
                    struct seat_set *counted)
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

bool seats_busy(uint32_t seat)
{
    return atomic_load_explicit(&seats[seat].state, memory_order_relaxed) == SEAT_WORKING;
}

static void stop_spinning(struct seat *seat)
{
    int spinning = SEAT_SPINNING;
    if (atomic_load_explicit(&seat->state, memory_order_relaxed) == spinning)
        atomic_compare_exchange_strong(&seat->state, &spinning, SEAT_ASLEEP);
}

void seats_reserve(uint32_t seat)
{
    seats[seat].reserved_until = clock_now() + RESERVATION_TIME;
    stop_spinning(&seats[seat]);
}

void seats_enter(uint32_t seat)
{
    assert(seat < machine_seat_count() && !seats_busy(seat));
    seats[seat].guests++;
    seats[seat].reserved_until = 0;
    stop_spinning(&seats[seat]);
}

void seats_leave(uint32_t seat)
{
    assert(seats[seat].guests > 0);
    seats[seat].guests--;
}

bool seats_has_guest(uint32_t seat)
{
    return seats[seat].guests != 0;
}

void seats_work(uint32_t seat)
{
    atomic_store_explicit(&seats[seat].state, SEAT_WORKING, memory_order_relaxed);
}

void seats_idle(uint32_t seat)
{
    assert(seats_busy(seat));
    atomic_store_explicit(&seats[seat].state, seats[seat].guests ? SEAT_ASLEEP : SEAT_SPINNING,
                          memory_order_relaxed);
}

bool seats_spin(bool (*done)(const void *context), const void *context)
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
    const struct seat *seat = context;
    return atomic_load_explicit(&seat->state, memory_order_relaxed) != SEAT_SPINNING;
}

void seats_await_call(uint32_t index)
{
    struct seat *seat = &seats[index];
    if (!seats_spin(stopped_spinning, seat))
        stop_spinning(seat);
    while (atomic_load(&seat->state) == SEAT_ASLEEP)
        lock_sleep_on(&seat->state, SEAT_ASLEEP);
}

static void *worker_main(void *argument)
{
    uint32_t index = (uint32_t)((struct seat *)argument - seats);
    place_once();
    machine_bind(seat_cpus ? seat_cpus[index] : -1);
    worker_life(index);
    return NULL;
}

bool seats_take_wake_ups(struct seat_set *sleepers)
{
    if (!has_wake_ups)
        return false;
    *sleepers = wake_ups;
    wake_ups = (struct seat_set){0};
    has_wake_ups = false;
    return true;
}

static bool wake(struct seat *seat)
{
    if (atomic_exchange(&seat->has_thread, true)) {
        lock_wake_one(&seat->state);
        return true;
    }
    if (thread_start("weft-worker", worker_main, seat))
        return true;
    log_note("could not start a worker thread");
    atomic_store(&seat->has_thread, false);
    atomic_store(&seat->state, SEAT_ASLEEP);
    return false;
}

bool seats_wake(const struct seat_set *sleepers)
{
    bool all_woken = true;
    for (uint32_t word = 0; word < SEATS_WORDS; word++) {
        for (uint64_t bits = sleepers->bits[word]; bits; bits &= bits - 1)
            all_woken &= wake(&seats[word * 64 + (uint32_t)__builtin_ctzll(bits)]);
    }
    return all_woken;
}

void seats_forget_workers(void)
{
    // Seats that were never used are left alone, so that their pages stay untouched.
    for (uint32_t i = 0; i < MACHINE_MAX_SEATS; i++) {
        if (seats[i].state != SEAT_ASLEEP || seats[i].has_thread || seats[i].guests)
            memset(&seats[i], 0, sizeof seats[i]);
    }
    wake_ups = (struct seat_set){0};
    has_wake_ups = false;
}
