// Runs the application's callbacks on threads of their own. A thread that called into the driver
// may hold a lock that a callback takes, and a worker that ran one would be lost while it blocked.
//
// Callbacks run one at a time, in the order in which they were posted, but one that takes long is
// overtaken. Each has a *source*, such as its stream, by which a thread can wait for it.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct callback {
    void (*run)(struct callback *callback); // may free it
    struct callback *next;
    struct callback_tally *tally;
    uint64_t ticket;
};

// The three steps to run a callback. From the first on, waits for `source` include it. From the
// second on, it may run. Those two take no lock.
void callbacks_count(struct callback *callback, const void *source);
void callbacks_post(struct callback *callback);

// The third is outside every lock. It runs the callbacks itself if the system refuses a thread.
void callbacks_dispatch(void);

// Outside every lock. Waits for the callbacks that `source` has posted, since programs expect those
// to have run when a wait returns. It gives up after a while, as they may be waiting for the
// caller.
void callbacks_await(const void *source);

// Posts a call of `function`, dispatches it and waits for it. Calls it here if there is no memory.
void callbacks_call(void (*function)(void *argument), void *argument);

// For the destructor callbacks of an object. They run here if the application itself has released
// it, and are posted if a command has, or if they would nest deeply.
void callbacks_destroy(void (*function)(void *object), void *object);

// Says that what this thread releases from now on is released for `source` or, with NULL, for the
// application. Returns the previous value.
const void *callbacks_release_for(const void *source);
