// The thread pool: a worker for each compute unit, whose thread starts when it is first called.
// An application thread that waits for a command can be a helper: it runs commands in place of the
// worker of its CPU, which stays asleep meanwhile.
//
// A caller first *claims* idle workers, a cluster of them with one atomic operation, and then sends
// them a call, which they pass on to each other as a tree. Nothing here takes a lock.
#pragma once

#include "backend/system/machine.h"

#define WORKERS_CLUSTER 16 // neighbours that share a word of state, and so contend for it
#define WORKERS_CLUSTERS (MACHINE_MAX_WORKERS / WORKERS_CLUSTER)
#define WORKERS_FAN_OUT 4          // of the tree of calls
#define WORKERS_HELPERS_FOR_EACH 4 // on average, which bounds the memory that helpers need

struct worker_set {
    uint16_t bits[WORKERS_CLUSTERS];
};

// What a worker is called for: to join a team, or else to start one of the commands on offer.
struct workers_call {
    struct offers *offers;
    struct team *team;
    uint32_t seat;
};

// Before any other use. `work` is a worker's whole life.
void workers_prepare(void (*work)(uint32_t worker));

// The worker of the CPU that the calling thread is on.
uint32_t workers_here(void);

// NULL where workers have no places, and until the first has started.
const struct machine_place *workers_place(uint32_t worker);

enum workers_effort {
    WORKERS_AWAKE,    // workers that are spinning
    WORKERS_SLEEPING, // also those that sleep
    WORKERS_RESERVED, // also those whose CPU is reserved for a helper
};

struct workers_request {
    struct worker_range range;
    uint32_t near;
    uint32_t count;
    enum workers_effort effort;
};

// Claims idle workers: those on the fastest cores, and of those the nearest. Returns how many it
// put into `set`, each of which must then be sent a call.
uint32_t workers_claim(const struct workers_request *request, struct worker_set *set);

// Each worker gets the next seat. Returns false if a thread could not be started.
bool workers_send(const struct worker_set *set, struct workers_call call);

// Lets a worker sleep for a moment, since a thread on its CPU is likely to become a helper.
void workers_reserve(uint32_t worker);

// These two need the scheduler's lock. The first fails if the worker's own thread is at work, or if
// there are helpers enough.
bool workers_enter(uint32_t worker);
void workers_leave(uint32_t worker);
bool workers_has_helper(uint32_t worker);

// For workers. After workers_idle(), one looks for work once more, since a caller may just have
// missed it. It then resumes, which fails if it has been claimed or replaced, or awaits a call.
void workers_idle(uint32_t worker);
bool workers_resume(uint32_t worker);

// Passes the call on, and returns as workers_send() does.
bool workers_await_call(uint32_t worker, struct workers_call *call);

// In a forked child, which has no workers.
void workers_forget_workers(void);

// Spins, yielding the CPU after a while, until `done` or until the time is up, and returns `done`.
bool workers_spin(bool (*done)(const void *context), const void *context);
