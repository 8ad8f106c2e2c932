// The thread pool: a seat for each compute unit, with a worker that starts when it is first called.
// A thread that waits sits in as a guest, and that seat's worker stays asleep.
//
// Everything here needs the scheduler's lock, unless it says otherwise.
#pragma once

#include "backend/system/machine.h"

#define SEATS_WORDS (MACHINE_MAX_SEATS / 64)

struct seat_set {
    uint64_t bits[SEATS_WORDS];
};

// Without the lock, before any other use. `work` is a worker's whole life.
void seats_prepare(void (*work)(uint32_t seat));

// The seat of the CPU that the calling thread is on. Needs no lock.
uint32_t seats_here(void);

enum seats_effort {
    SEATS_AWAKE,    // workers that are spinning
    SEATS_SLEEPING, // also those that sleep
    SEATS_RESERVED, // also those whose seat is kept for a guest
};

// Calls up to `wanted` idle workers that are not in `counted`, and adds them to it. Returns how
// many are on their way.
uint32_t seats_call(struct seat_range range, uint32_t wanted, enum seats_effort effort,
                    struct seat_set *counted);

// Whether the seat's own worker is running a command.
bool seats_busy(uint32_t seat);

// Keeps a seat free for a moment, for a thread that is likely to wait soon.
void seats_reserve(uint32_t seat);

void seats_enter(uint32_t seat);
void seats_leave(uint32_t seat);
bool seats_has_guest(uint32_t seat);

// For workers. seats_idle() marks the seat, and seats_await_call() is without the lock.
void seats_work(uint32_t seat);
void seats_idle(uint32_t seat);
void seats_await_call(uint32_t index);

// Moves the workers that must be woken into `sleepers`, and returns whether there are any.
bool seats_take_wake_ups(struct seat_set *sleepers);

// Without the lock. Returns false if a thread could not be started.
bool seats_wake(const struct seat_set *sleepers);

// In a forked child, which has no workers.
void seats_forget_workers(void);

// Without the lock: spins politely until `done` or until the time is up, and returns `done`.
bool seats_spin(bool (*done)(const void *context), const void *context);
