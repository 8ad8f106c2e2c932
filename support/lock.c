#include "support/lock.h"

#include "support/clock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SPINS 400

static struct lock *guarded; // written by constructors alone

#ifndef NDEBUG
THREAD_LOCAL const struct lock *lock_held;
#endif

static void futex(_Atomic int *word, int operation, int value, const struct timespec *timeout)
{
    int saved = errno;
    syscall(SYS_futex, word, operation, value, timeout, NULL, 0);
    errno = saved;
}

void lock_sleep_on(_Atomic int *word, int value)
{
    futex(word, FUTEX_WAIT_PRIVATE, value, NULL);
}

void lock_sleep_at_most(_Atomic int *word, int value, uint64_t nanoseconds)
{
    struct timespec timeout = {(time_t)(nanoseconds / CLOCK_SECOND),
                               (long)(nanoseconds % CLOCK_SECOND)};
    futex(word, FUTEX_WAIT_PRIVATE, value, &timeout);
}

void lock_wake_all(_Atomic int *word)
{
    futex(word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
}

void lock_wake_one(_Atomic int *word)
{
    futex(word, FUTEX_WAKE_PRIVATE, 1, NULL);
}

void lock_acquire_slowly(struct lock *lock)
{
    for (int i = 0; i < SPINS; i++) {
        lock_pause();
        int expected = LOCK_FREE;
        if (atomic_load_explicit(&lock->state, memory_order_relaxed) == LOCK_FREE &&
            atomic_compare_exchange_strong(&lock->state, &expected, LOCK_HELD))
            return;
    }
    while (atomic_exchange(&lock->state, LOCK_CONTENDED) != LOCK_FREE)
        lock_sleep_on(&lock->state, LOCK_CONTENDED);
}

// A fork is the one time that a thread holds several locks.
static void acquire_guarded(void)
{
    for (struct lock *lock = guarded; lock; lock = lock->next_guarded) {
        lock_acquire(lock);
        lock_note_held(lock, NULL);
    }
}

static void release_guarded(void)
{
    for (struct lock *lock = guarded; lock; lock = lock->next_guarded) {
        lock_note_held(NULL, lock);
        lock_release(lock);
    }
}

void lock_guard_fork(struct lock *lock)
{
    if (!guarded)
        pthread_atfork(acquire_guarded, release_guarded, release_guarded);
    lock->next_guarded = guarded;
    guarded = lock;
}
