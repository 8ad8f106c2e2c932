// A stream's data, which the scheduler and its parts work on. stream.h has the operations, which
// call the scheduler.
#pragma once

#include "backend/queue/command.h"
#include "backend/system/machine.h"

#define STREAM_FAILURES_KEPT 64

struct stream;

// Both are called outside every lock.
struct stream_hooks {
    void (*report)(struct stream *stream, const struct failure *failure);
    void (*destroy)(struct stream *stream);
};

// The streams of one context. Guarded by the scheduler's lock.
struct stream_family {
    struct list streams;
    uint64_t next_sequence;
};

struct stream {
    struct stream_family *family;
    const struct stream_hooks *hooks;
    struct worker_range workers;
    struct offers *offers;
    bool in_order;
    bool timed;
    _Atomic uint64_t window_end; // by the clock: see successors.h

    // Guarded by the scheduler's lock.
    struct list commands;    // those that have not ended, oldest first
    struct command *barrier; // the newest one that has not ended, when out of order
    struct list reserve;     // ready commands that are not on offer yet, oldest first
    uint32_t offered;        // how many are on offer, and have not started
    struct list in_family;
    uint32_t generation;
    bool closed;
    uint32_t failure_count;
    struct failure *failures[STREAM_FAILURES_KEPT]; // oldest first
};

enum stream_option {
    STREAM_AWAITS_ALL = 1 << 0, // it waits for every earlier command
    STREAM_BARRIER = 1 << 1,    // every later command waits for it
    STREAM_BLOCKING = 1 << 2,   // the caller is about to wait for it
};

// What a command waits for, beyond the order of its stream.
struct stream_order {
    struct command *const *wait_list;
    uint32_t wait_count;
    unsigned options; // enum stream_option
};
