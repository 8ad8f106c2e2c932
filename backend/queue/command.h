// A command is one item of work and its status. Streams hold commands, and events observe them. A
// user event is a command that never runs.
//
// The work is cut into units, the smallest parts that one thread can take. A use names bytes that
// the command reads or writes.
#pragma once

#include "backend/queue/callbacks.h"
#include "backend/queue/sweep.h"
#include "compiler/abi/kernel.h"
#include "memory/allocation.h"
#include "memory/failure.h"
#include "memory/span.h"
#include "support/list.h"

#define COMMAND_PAYLOAD_ALIGNMENT 128

// The values are OpenCL's. A negative status has ended, too.
enum command_status {
    COMMAND_QUEUED = 3,
    COMMAND_SUBMITTED = 2,
    COMMAND_RUNNING = 1,
    COMMAND_COMPLETE = 0,
    COMMAND_FAILED = -5,
    COMMAND_WAIT_LIST_FAILED = -14,
};

struct command_use {
    struct counted *owner;         // kept alive until the command ends; may be NULL
    struct allocation *allocation; // which `owner` keeps alive; NULL for the host's own memory
    struct span span;
    uint32_t access; // enum weft_access bits; bytes that are only written are healed
    // For a launch's argument, 1 + its index. The launch itself then finds which bytes it reads and
    // writes, and heals those.
    uint32_t argument_number;
};

struct command;

// Any member but `name` may be NULL.
struct command_type {
    const char *name;
    // Runs when nothing blocks the command, before its inputs are checked. May set `units`.
    void (*resize)(struct command *command);
    // Runs once its inputs have let it. May set `cost` and the two after it, and cut the units
    // anew.
    void (*start)(struct command *command);
    // Runs the units first <= unit < end, beside other threads that run other units.
    void (*run)(struct command *command, uint64_t first, uint64_t end);
    // The same for the slices of its sweep, in a chain. A type that has this also has `start`.
    void (*run_slices)(struct command *command, uint64_t first, uint64_t end);
    // Runs after the last unit, with the nanoseconds that all threads spent on it.
    void (*finish)(struct command *command, uint64_t spent);
    // Runs if it has failed, before its outputs do. May narrow its uses.
    void (*failed)(struct command *command);
    // Releases what the payload holds, whether or not the command ran.
    void (*dispose)(struct command *command);
    // Repairs a payload that was copied byte for byte.
    void (*cloned)(struct command *command);
    // It runs the application's code, which may take any time or wait for the host.
    bool unbounded;
};

// Makes `waiter` wait for the command in whose list it is.
struct command_edge {
    struct command_edge *next;
    struct command *waiter;
    const struct command *blocker; // NULL once that has ended
    bool passes_failure;           // a wait list does, and the order of a stream does not
};

struct command_callback {
    struct callback callback;
    struct command_callback *next;
    int trigger; // it is due when the status is at or below this
    int status;  // to tell the application, once it is due
};

enum command_time {
    COMMAND_TIME_QUEUED,
    COMMAND_TIME_SUBMITTED,
    COMMAND_TIME_STARTED,
    COMMAND_TIME_ENDED,
    COMMAND_TIME_COUNT,
};

struct command {
    struct counted counted;

    // Set by whoever creates it.
    const struct command_type *type;
    const char *name; // valid until it ends
    void *payload;
    struct command_use *uses;
    uint32_t use_count;
    uint32_t block_size;
    uint64_t units;            // 0 for a command with no work, which fails and heals no bytes
    uint64_t cost;             // a guess, in nanoseconds on one thread
    bool needs_worker;         // no helper may run it, as when it needs a deep stack
    bool units_may_wait;       // for each other
    struct sweep *sweep;       // retained; NULL unless it is large, and can be chained
    const char *why_unchained; // NULL for one that is small

    _Atomic int status; // changed under the scheduler's lock, in release order
    // The first failure wins. It is constant once the command has ended.
    struct failure *_Atomic failure;
    uint64_t times[COMMAND_TIME_COUNT];
    int outcome;         // the status that it will end with, once that is known
    bool skipped;        // its failure began with another command
    bool meets_failures; // an argument's allocation had failed bytes when it started
    bool holds_objects;
    uint64_t failure_stamp; // the failures that existed when it started, which it may heal

    // Set by the chain that it is a link of.
    uint64_t chain;           // tells that from the others of its stream's family, or is 0
    bool keeps_output_cached; // for a later link
    bool has_run;             // before its turn

    // Guarded by the scheduler's lock.
    struct stream *stream; // NULL for a user event; valid until the command ends
    uint64_t sequence;     // within the stream's family
    struct list in_stream;
    struct list in_ready; // its stream's offers, or reserve
    struct command *next_ended;
    struct command_edge *waiters;
    struct command_edge *edges; // its own, for its wait list
    struct command_edge inline_edges[3];
    struct command_callback *callbacks;
    struct failure *inherited; // from its wait list

    uint32_t edge_count;
    uint32_t blockers;
    uint32_t generation; // of the process that it was made in
    bool timed;
    bool awaits_all; // it still waits to become the oldest of its stream
    bool in_reserve;
    bool is_announced;
    bool cancelled;
    bool abandoned; // it is, or waits for, a user event that was released unset
    bool has_sleepers;
};

// Returns NULL when there is no memory. There is room for `use_limit` uses, and the payload is
// not cleared. Release through `counted`.
struct command *command_create(const struct command_type *type, uint32_t use_limit,
                               size_t payload_size);

// A command with nothing to run: a marker or, with uses, a map.
struct command *command_create_empty(const char *name, uint32_t use_limit);

// A copy of a command that was never submitted, or NULL when there is no memory.
struct command *command_clone(const struct command *original);

// Retains the use's owner.
void command_add_use(struct command *command, const struct command_use *use);

// Keeps an object alive until the command ends. It takes the room of one use.
void command_keep(struct command *command, struct counted *owner);

// Releases the objects that it holds. Its name and uses are not valid afterwards.
void command_let_go(struct command *command);

// Takes the reference. Before submission, it makes the command fail when its turn comes.
// Returns whether this was the command's first failure.
bool command_fail(struct command *command, struct failure *failure);

static inline int command_status(const struct command *command)
{
    return atomic_load_explicit(&command->status, memory_order_acquire);
}

static inline void command_release(struct command *command)
{
    if (command)
        counted_release(&command->counted);
}
