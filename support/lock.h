// A lock for short sections, which spins before it sleeps. No thread holds two at once.
#pragma once

#include "support/tally.h"
#include "support/thread.h"

#include <assert.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { LOCK_FREE, LOCK_HELD, LOCK_CONTENDED };

// Zeros are a free lock.
struct lock {
    _Atomic int state;
    struct lock *next_guarded;
};

// From a constructor: makes fork() wait for the lock, so that the child finds its data whole.
void lock_guard_fork(struct lock *lock);

void lock_acquire_slowly(struct lock *lock);

// Sleeps while *word is `value`. May return early.
void lock_sleep_on(_Atomic int *word, int value);
void lock_sleep_at_most(_Atomic int *word, int value, uint64_t nanoseconds);
void lock_wake_all(_Atomic int *word);
void lock_wake_one(_Atomic int *word);

// Tells the CPU that this thread is spinning.
#if defined(__x86_64__)
#define lock_pause() __builtin_ia32_pause()
#else
#define lock_pause() __asm__ volatile("isb")
#endif

// The lock that this thread holds, or NULL. It is kept for assertions alone.
#ifdef NDEBUG
#define lock_note_held(before, after) ((void)0)
#else
extern THREAD_LOCAL const struct lock *lock_held;

static inline void lock_note_held(const struct lock *before, const struct lock *after)
{
    assert(lock_held == before);
    lock_held = after;
}
#endif

static inline void lock_acquire(struct lock *lock)
{
    lock_note_held(NULL, lock);
    tally_lock();
    tally_update(lock);
    int expected = LOCK_FREE;
    if (!atomic_compare_exchange_strong_explicit(&lock->state, &expected, LOCK_HELD,
                                                 memory_order_acquire, memory_order_relaxed))
        lock_acquire_slowly(lock);
}

// On every CPU that Weft runs on, this exchange also keeps earlier stores before later loads.
static inline void lock_release(struct lock *lock)
{
    lock_note_held(lock, NULL);
    if (atomic_exchange_explicit(&lock->state, LOCK_FREE, memory_order_seq_cst) == LOCK_CONTENDED)
        lock_wake_one(&lock->state);
}
