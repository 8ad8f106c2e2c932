// The thread pool: a worker for each compute unit, whose thread starts when it is first called.
// An application thread that waits for a command can be a helper: it runs commands in place of the
// worker of its CPU, which stays asleep meanwhile.
//
// Everything here needs the scheduler's lock, unless it says otherwise.
#pragma once

#include "backend/system/machine.h"

#define WORKERS_WORDS (MACHINE_MAX_WORKERS / 64)
#define WORKERS_HELPERS_FOR_EACH 4 // on average, which bounds the memory that helpers need

struct worker_set {
    uint64_t bits[WORKERS_WORDS];
};

// Without the lock, before any other use. `work` is a worker's whole life.
void workers_prepare(void (*work)(uint32_t worker));

// The worker of the CPU that the calling thread is on. Needs no lock.
uint32_t workers_here(void);

enum workers_effort {
    WORKERS_AWAKE,    // workers that are spinning
    WORKERS_SLEEPING, // also those that sleep
    WORKERS_RESERVED, // also those whose CPU is reserved for a helper
};

// Calls up to `wanted` idle workers that are not in `counted`, and adds them to it. Returns how
// many are on their way.
uint32_t workers_call(struct worker_range range, uint32_t wanted, enum workers_effort effort,
                      struct worker_set *counted);

// Lets a worker sleep for a moment, since a thread on its CPU is likely to become a helper.
void workers_reserve(uint32_t worker);

// Fails if the worker's own thread is running a command, or if there are helpers enough.
bool workers_enter(uint32_t worker);
void workers_leave(uint32_t worker);
bool workers_has_helper(uint32_t worker);

// For workers. workers_idle() marks it as idle, and workers_await_call() is without the lock.
void workers_work(uint32_t worker);
void workers_idle(uint32_t worker);
void workers_await_call(uint32_t index);

// Moves the workers that must be woken into `sleepers`, and returns whether there are any.
bool workers_take_wake_ups(struct worker_set *sleepers);

// Without the lock. Returns false if a thread could not be started.
bool workers_wake(const struct worker_set *sleepers);

// In a forked child, which has no workers.
void workers_forget_workers(void);

// Without the lock: spins, yielding the CPU after a while, until `done` or until the time is up,
// and returns `done`.
bool workers_spin(bool (*done)(const void *context), const void *context);
