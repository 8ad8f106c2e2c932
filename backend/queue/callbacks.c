#include "backend/queue/callbacks.h"

#include "backend/system/machine.h"
#include "support/clock.h"
#include "support/counted.h"
#include "support/lock.h"
#include "support/log.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#define TURN_TIME (20 * CLOCK_MILLISECOND) // for each callback under way, before the next overtakes
#define IDLE_TIME (2 * CLOCK_SECOND)       // after which a thread ends
#define MOST_PATIENCE (250 * CLOCK_MILLISECOND)
#define MOST_SETBACKS 12 // each halves a thread's patience
#define TALLY_BITS 8

// A source may be gone before its callbacks end, so it is only hashed. Sources that share a tally
// wait for each other's callbacks.
struct callback_tally {
    _Atomic uint64_t posted;
    _Atomic uint64_t settled; // how many have run or were written off; changed under the lock
    uint64_t written_off;     // nobody waits for the tickets up to this one; guarded by the lock
};

static struct callback_tally tallies[1 << TALLY_BITS];
static struct callback *_Atomic incoming; // newest first

static struct {
    struct lock lock;              // guards the rest
    struct callback *first, *last; // those that wait for their turn
    uint64_t turn_began;           // 0 when the next callback may start at once
    uint32_t running;
    uint32_t idle;     // threads, those that are starting included
    uint32_t watching; // idle threads that wake when the turn runs out
    uint32_t awaiting; // threads in callbacks_await()
    _Atomic int calls; // idle threads sleep on this,
    _Atomic int ends;  // and the awaiting ones on this
} queue;

static THREAD_LOCAL struct {
    const void *releases_for;
    bool is_in_callback;
    bool is_server; // one of this module's threads
    uint8_t setbacks;
} self;

static void start_child(void)
{
    incoming = queue.first = queue.last = NULL;
    queue.turn_began = queue.idle = queue.watching = queue.awaiting = 0;
    queue.running = self.is_in_callback;
    for (size_t i = 0; i < 1 << TALLY_BITS; i++)
        if (tallies[i].settled != tallies[i].posted)
            tallies[i].settled = tallies[i].written_off = tallies[i].posted;
}

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&queue.lock);
    pthread_atfork(NULL, NULL, start_child);
}

static struct callback_tally *tally_of(const void *source)
{
    return &tallies[(uintptr_t)source * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TALLY_BITS)];
}

void callbacks_count(struct callback *callback, const void *source)
{
    callback->tally = tally_of(source);
    callback->ticket = ++callback->tally->posted;
}

void callbacks_post(struct callback *callback)
{
    callback->next = incoming;
    while (!atomic_compare_exchange_weak(&incoming, &callback->next, callback))
        continue;
}

// Waiting for callbacks

// Returns whether the callbacks ended in time. If not, they hold up no later wait.
static bool await_tally(struct callback_tally *tally, uint64_t deadline)
{
    uint64_t target = tally->posted;
    lock_acquire(&queue.lock);
    queue.awaiting++;
    for (uint64_t now; tally->settled < target && (now = clock_now()) < deadline;) {
        int ends = queue.ends;
        lock_release(&queue.lock);
        lock_sleep_at_most(&queue.ends, ends, deadline - now);
        lock_acquire(&queue.lock);
    }
    queue.awaiting--;
    bool ended = tally->settled >= target;
    if (!ended)
        tally->settled = tally->written_off = tally->posted;
    lock_release(&queue.lock);
    return ended;
}

// A thread that always waits while it holds its callbacks' lock soon loses next to no time.
void callbacks_await(const void *source)
{
    struct callback_tally *tally = tally_of(source);
    if (tally->settled == tally->posted || self.is_in_callback)
        return;
    if (await_tally(tally, clock_now() + (MOST_PATIENCE >> self.setbacks)))
        self.setbacks -= self.setbacks > 0;
    else
        self.setbacks = MIN(self.setbacks + 2, MOST_SETBACKS);
}

static void await_at_exit(void)
{
    uint64_t deadline = clock_now() + MOST_PATIENCE;
    for (size_t i = 0; i < 1 << TALLY_BITS && !self.is_in_callback; i++)
        await_tally(&tallies[i], deadline);
}

static void prepare_exit(void)
{
    if (atexit(await_at_exit) != 0)
        log_note("callbacks that are due at exit may not run");
}

// Running them. Each function here starts and ends with the lock held, unless it says not.

static void gather(void)
{
    struct callback *newest = atomic_exchange(&incoming, NULL), *oldest = NULL;
    if (!newest)
        return;
    for (struct callback *callback = newest, *older; callback; callback = older) {
        older = callback->next;
        callback->next = oldest;
        oldest = callback;
    }
    *(queue.first ? &queue.last->next : &queue.first) = oldest;
    queue.last = newest;
}

static void *serve(void *unused);

// Sees that a thread is ready for the callbacks that wait. Returns false if none could be started.
static bool summon(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!queue.first || (queue.turn_began && queue.watching))
        return true;
    bool has_thread = queue.idle > 0;
    queue.idle += !has_thread;
    queue.calls++;
    lock_release(&queue.lock);
    pthread_once(&once, prepare_exit);
    if (has_thread)
        lock_wake_one(&queue.calls);
    else
        has_thread = thread_start("weft-callback", serve, NULL);
    lock_acquire(&queue.lock);
    queue.idle -= !has_thread;
    return has_thread;
}

static void run_first(void)
{
    struct callback *callback = queue.first;
    struct callback_tally *tally = callback->tally;
    uint64_t ticket = callback->ticket;
    uint64_t turn = queue.turn_began = clock_now();
    queue.first = callback->next;
    queue.running++;
    if (self.is_server)
        summon();
    lock_release(&queue.lock);
    self.is_in_callback = true;
    const void *outer = callbacks_release_for(NULL);
    callback->run(callback);
    callbacks_release_for(outer);
    self.is_in_callback = false;
    lock_acquire(&queue.lock);
    queue.running--;
    if (queue.turn_began == turn)
        queue.turn_began = 0;
    tally->settled += ticket > tally->written_off;
    queue.ends++;
    if (queue.awaiting)
        lock_wake_all(&queue.ends);
    gather();
}

static void sleep_for(uint64_t nanoseconds)
{
    bool watches = queue.first;
    int calls = queue.calls;
    queue.watching += watches;
    lock_release(&queue.lock);
    lock_sleep_at_most(&queue.calls, calls, nanoseconds);
    lock_acquire(&queue.lock);
    queue.watching -= watches;
}

// Starts and ends without the lock.
static void *serve(void *unused)
{
    self.is_server = true;
    machine_bind(-1); // a worker may have started it
    lock_acquire(&queue.lock);
    for (uint64_t now = clock_now(), end = now + IDLE_TIME; queue.first || now < end;
         now = clock_now()) {
        uint64_t turn_end = queue.turn_began ? queue.turn_began + TURN_TIME * queue.running : now;
        if (!queue.first || now < turn_end) {
            sleep_for((queue.first ? turn_end : end) - now);
            continue;
        }
        queue.idle--;
        run_first();
        queue.idle++;
        end = clock_now() + IDLE_TIME;
    }
    queue.idle--;
    lock_release(&queue.lock);
    return unused;
}

void callbacks_dispatch(void)
{
    lock_acquire(&queue.lock);
    gather();
    // A thread that is in a callback goes on to the others afterwards, so a chain never nests.
    if (!summon() && !self.is_in_callback)
        while (queue.first)
            run_first();
    lock_release(&queue.lock);
}

// Callbacks that are no event's

struct call {
    struct callback callback;
    void (*function)(void *argument);
    void *argument;
};

static void run_call(struct callback *callback)
{
    struct call *call = CONTAINER_OF(callback, struct call, callback);
    call->function(call->argument);
    free(call);
}

static void post_call(void (*function)(void *), void *argument, const void *source)
{
    struct call *call = malloc(sizeof *call);
    if (!call) {
        function(argument);
        return;
    }
    *call = (struct call){{.run = run_call}, function, argument};
    callbacks_count(&call->callback, source);
    callbacks_post(&call->callback);
    callbacks_dispatch();
}

void callbacks_call(void (*function)(void *argument), void *argument)
{
    post_call(function, argument, &self);
    callbacks_await(&self);
}

void callbacks_destroy(void (*function)(void *object), void *object)
{

    enum { MOST_NESTED = 16 };
    static THREAD_LOCAL uint8_t depth;
    if (self.releases_for || depth == MOST_NESTED) {
        post_call(function, object, self.releases_for);
        return;
    }
    depth++;
    function(object);
    depth--;
}

const void *callbacks_release_for(const void *source)
{
    const void *previous = self.releases_for;
    self.releases_for = source;
    return previous;
}
