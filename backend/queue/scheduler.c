#include "backend/queue/scheduler.h"

#include "backend/queue/command_trace.h"
#include "backend/queue/dependencies.h"
#include "backend/queue/failure_rules.h"
#include "backend/queue/offers.h"
#include "backend/queue/runner.h"
#include "backend/queue/team.h"
#include "backend/queue/workers.h"
#include "support/clock.h"
#include "support/divide.h"
#include "support/lock.h"
#include "support/thread.h"
#include "support/trace.h"

#include <assert.h>
#include <pthread.h>

// Costs on one thread, in nanoseconds.
#define HANDOVER_COST 1000 // of running a command on another thread than the one that made it
#define LEAST_BACKLOG 20   // for each command, so that a long run of tiny ones does start
#define INLINE_COST (4 * CLOCK_MICROSECOND)   // up to here, a copy runs as it is enqueued
#define THREAD_COST (6 * CLOCK_MICROSECOND)   // the least that is worth one more thread
#define BACKLOG_COST (40 * CLOCK_MICROSECOND) // what may gather unannounced
#define WAKE_COST (60 * CLOCK_MICROSECOND)    // what is worth waking a worker for

// A thread that waits looks at this many ready commands, so deep queues cost it no more than short.
#define WAITER_SEARCH 32

static struct {
    _Alignas(128) struct lock lock; // guards the rest
    struct command *ended;          // to release after unlocking
    uint64_t backlog;               // cost enqueued since the last announcement
    uint64_t unshared;              // cost that ran on too few threads, to save a wake-up
    uint32_t generation;
    bool has_posted; // callbacks, to dispatch after unlocking
    atomic_bool unannounced;
    _Alignas(128) atomic_uint openings; // rises when there is something new for a helper to join
} scheduler;

// The calling thread's place in the pool.
static THREAD_LOCAL struct {
    uint32_t worker; // the one that it is, or that it replaces as a helper
    bool is_worker;
    bool is_helper;
    bool stands_in; // for workers that could not start
} self;

static void work_as_worker(uint32_t worker);
static void run_without_workers(void);

static void start_child(void)
{
    offers_forget_commands();
    scheduler.generation++;
    workers_forget_workers();
    self.is_worker = self.is_helper = false;
}

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&scheduler.lock);
    pthread_atfork(NULL, NULL, start_child);
    workers_prepare(work_as_worker);
}

uint32_t scheduler_generation(void)
{
    return scheduler.generation;
}

void scheduler_lock(void)
{
    lock_acquire(&scheduler.lock);
}

void scheduler_unlock(void)
{
    struct worker_set sleepers;
    bool has_sleepers = workers_take_wake_ups(&sleepers);
    struct command *ended = scheduler.ended;
    bool has_posted = scheduler.has_posted;
    scheduler.ended = NULL;
    scheduler.has_posted = false;
    lock_release(&scheduler.lock);

    bool woken = !has_sleepers || workers_wake(&sleepers);
    while (ended) {
        assert(command_status(ended) <= COMMAND_COMPLETE);
        struct command *next = ended->next_ended;
        if (ended->has_sleepers)
            lock_wake_all(&ended->status);
        command_release(ended);
        ended = next;
    }
    if (has_posted)
        callbacks_dispatch();
    if (!woken)
        run_without_workers();
}

// Calling workers

static uint32_t threads_worth(const struct command *command, uint64_t units, uint64_t cost)
{
    uint64_t threads = cost / THREAD_COST;
    if (threads > units)
        threads = units;
    if (threads > command->stream->workers.count)
        threads = command->stream->workers.count;
    return threads ? (uint32_t)threads : 1;
}

// A run of commands that are each too short for a wake-up is worth one in the end.
static bool worth_waking(const struct command *command)
{
    scheduler.unshared += command->cost;
    if (scheduler.unshared < WAKE_COST)
        return false;
    scheduler.unshared = 0;
    return true;
}

// Returns false if the command has not started and no worker is free to start it.
static bool call_for(const struct command *command, struct worker_set *counted)
{
    struct worker_range range = command->stream->workers;
    const struct team *team = command->team;
    bool reinforced = team && atomic_load_explicit(&team->reinforced, memory_order_relaxed);
    uint32_t present = team ? team->members : 0;
    uint32_t wanted = !team        ? threads_worth(command, command->units, command->cost)
                      : reinforced ? threads_worth(command, team->block_count, UINT64_MAX)
                                   : team->deque_count;
    if (present < wanted)
        present += workers_call(range, wanted - present, WORKERS_AWAKE, counted);
    if (present < wanted && (reinforced || worth_waking(command)))
        present += workers_call(range, wanted - present, WORKERS_SLEEPING, counted);
    if (present < wanted && reinforced)
        present += workers_call(range, wanted - present, WORKERS_RESERVED, counted);
    return present || workers_call(range, 1, WORKERS_SLEEPING, counted) ||
           workers_call(range, 1, WORKERS_RESERVED, counted);
}

static void call_for_each(const struct offers *offers, struct worker_set *counted)
{
    for (struct list *link = offers->commands.next; link != &offers->commands; link = link->next) {
        const struct command *command = CONTAINER_OF(link, struct command, in_ready);
        assert(command_status(command) == (command->team ? COMMAND_RUNNING : COMMAND_SUBMITTED));
        assert(command->team || !command->in_reserve);
        if (!call_for(command, counted))
            return;
    }
}

// Calls workers for all that is ready. What gets none is found by the next thread to end a command
// or to stop helping.
static void announce(void)
{
    assert(lock_held == &scheduler.lock);
    scheduler.backlog = 0;
    atomic_store_explicit(&scheduler.unannounced, false, memory_order_relaxed);
    if (!offers_exist())
        return;
    atomic_store_explicit(&scheduler.openings,
                          atomic_load_explicit(&scheduler.openings, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    struct worker_set counted = {0};
    const struct list *open = offers_open();
    for (struct list *link = open->next; link != open; link = link->next)
        call_for_each(CONTAINER_OF(link, struct offers, in_open), &counted);
}

// For a thread that goes back to the application, and most likely waits soon. If it does not, the
// team calls this CPU's worker after the first chunk, so that chunk must be short.
static void announce_from_application(void)
{
    if (!self.is_worker && offers_exist()) {
        const struct command *first = offers_next(OFFERS_ANY_WORKER);
        if (first->cost / WAKE_COST <= first->units)
            workers_reserve(workers_here());
    }
    announce();
}

static void reinforce(void)
{
    scheduler_lock();
    announce();
    scheduler_unlock();
}

void scheduler_flush(void)
{
    if (!atomic_load_explicit(&scheduler.unannounced, memory_order_relaxed))
        return;
    scheduler_lock();
    announce_from_application();
    scheduler_unlock();
}

static void stop_helping(void)
{
    if (self.is_helper)
        workers_leave(self.worker);
    self.is_helper = false;
}

// Running commands. Each function here starts and ends with the lock held, unless it says not.

// A callback is counted before a waiter can see the status, and posted once it can see that itself.
static struct command_callback *count_callbacks(struct command *command, int status)
{
    if (!command->callbacks)
        return NULL;
    struct command_callback *due = dependencies_take_callbacks(command, status);
    for (struct command_callback *callback = due; callback; callback = callback->next)
        callbacks_count(&callback->callback, command->stream);
    return due;
}

static void post_callbacks(struct command_callback *due)
{
    assert(lock_held == &scheduler.lock);
    for (struct command_callback *next; due; due = next) {
        next = due->next;
        callbacks_post(&due->callback);
        scheduler.has_posted = true;
    }
}

void scheduler_post_callbacks(struct command *command)
{
    post_callbacks(count_callbacks(command, command_status(command)));
}

static void destroy_stream(struct stream *stream)
{
    scheduler_unlock();
    const void *outer = callbacks_release_for(stream);
    stream->hooks->destroy(stream);
    callbacks_release_for(outer);
    scheduler_lock();
}

static void retire(struct command *command)
{
    assert(lock_held == &scheduler.lock);
    struct command_callback *due = count_callbacks(command, command->outcome);
    struct stream *closed = dependencies_retire(command);
    post_callbacks(due);
    assert(!command->callbacks);
    command->next_ended = scheduler.ended;
    scheduler.ended = command;
    if (closed)
        destroy_stream(closed);
}

// Starts without the lock.
static void conclude(struct command *command)
{
    failure_rules_settle(command);
    if (trace_enabled())
        command_trace(command);
    const void *outer = callbacks_release_for(command->stream);
    command_let_go(command);
    callbacks_release_for(outer);
    scheduler_lock();
    retire(command);
}

// Starts without the lock.
static void finish(struct command *command, uint64_t now, uint64_t spent)
{
    command->times[COMMAND_TIME_ENDED] = now;
    if (command->type->finish)
        command->type->finish(command, spent);
    conclude(command);
}

static void join_team(struct command *command)
{
    struct team *team = command->team;
    assert(lock_held == &scheduler.lock);
    assert(command_status(command) == COMMAND_RUNNING && team->command == command);
    team->members++;
    announce();
    scheduler_unlock();
    uint64_t spent = team_work(team, self.worker - command->stream->workers.first, reinforce);
    if (trace_enabled())
        command_trace_work(command, spent);
    scheduler_lock();
    offers_withdraw(command);
    team->spent += spent;
    assert(team->members > 0);
    if (--team->members)
        return;
    scheduler_unlock();
    assert(command->failure || team_is_done(team));
    spent = team->spent;
    team_destroy(team);
    finish(command, clock_now(), spent);
}

// Without the lock. Runs a command that should be too short to share, but first times a part of it
// in case the guess is wrong. Returns how many units it ran.
static uint64_t run_alone(struct command *command)
{
    uint64_t units = command->units;
    uint64_t part = units / 8 + 1;
    // Sharing the rest takes two units.
    if (units - part < 2 || command->stream->workers.count == 1 || !command->type->unbounded) {
        command->type->run(command, 0, units);
        return units;
    }
    command->type->run(command, 0, part);
    uint64_t taken = clock_now() - command->times[COMMAND_TIME_STARTED];
    command->cost = taken * divide_down(units, part);
    if (command->cost >= WAKE_COST)
        return part;
    command->type->run(command, part, units);
    return units;
}

// A gang is for workers alone, since each helper serves one wait and keeps a worker asleep.
static bool is_for_workers(const struct command *command)
{
    return command->needs_worker || team_needs_gang(command);
}

// Starts without the lock.
static void run_units(struct command *command)
{
    uint64_t began = command->times[COMMAND_TIME_STARTED];
    if (self.is_helper && command->type->unbounded && !runner_may_run_here(began))
        command->needs_worker = true;
    // Even a worker only offers a gang, as an older one may need it first.
    bool only_offers =
        team_needs_gang(command) || (command->needs_worker && !self.is_worker && !self.stands_in);
    uint64_t done = only_offers || threads_worth(command, command->units, command->cost) > 1
                        ? 0
                        : run_alone(command);
    uint64_t left = command->units - done;
    struct team *team =
        left ? team_create(command, done, threads_worth(command, left, command->cost)) : NULL;
    if (team) {
        team->spent = done ? clock_now() - began : 0;
        scheduler_lock();
        command->team = team;
        offers_add(command);
        if (only_offers)
            announce();
        else
            join_team(command);
        return;
    }
    if (left)
        command->type->run(command, done, command->units);
    uint64_t now = began ? clock_now() : 0;
    if (trace_enabled())
        command_trace_work(command, now - began);
    finish(command, now, now - began);
}

// Starts without the lock.
static void execute(struct command *command)
{
    const struct command_type *type = command->type;
    assert(!lock_held && command_status(command) == COMMAND_RUNNING);
    if (command->timed || type->unbounded)
        command->times[COMMAND_TIME_ENDED] = command->times[COMMAND_TIME_STARTED] = clock_now();
    if (!failure_rules_admit(command) || !command->units || !type->run) {
        conclude(command);
        return;
    }
    if (type->start)
        type->start(command);
    run_units(command);
}

static void start(struct command *command, bool announce_others)
{
    assert(lock_held == &scheduler.lock);
    dependencies_start(command);
    scheduler_post_callbacks(command);
    if (announce_others)
        announce();
    scheduler_unlock();
    execute(command);
}

static void take(struct command *command)
{
    if (command->team)
        join_team(command);
    else
        start(command, true);
}

// Starts without the lock, and never ends.
static void work_as_worker(uint32_t worker)
{
    self.worker = worker;
    self.is_worker = true;
    for (;;) {
        scheduler_lock();
        workers_work(worker);
        struct command *command;
        while (!workers_has_helper(worker) && (command = offers_next(worker)))
            take(command);
        announce();
        workers_idle(worker);
        scheduler_unlock();
        workers_await_call(worker);
    }
}

// Without the lock. When the system refuses a thread, the caller stands in for it. So does a
// worker, since the commands may be those of a sub-device that has no other.
static void run_without_workers(void)
{
    if (self.stands_in)
        return;
    self.stands_in = true;
    // Whatever the answer, there is no other thread to run them.
    if (!self.is_worker)
        runner_may_run_here(clock_now());
    scheduler_lock();
    while (offers_exist())
        take(offers_next(OFFERS_ANY_WORKER));
    scheduler_unlock();
    self.stands_in = false;
}

// Entering and waiting

void scheduler_accept(struct command *command, unsigned options)
{
    assert(lock_held == &scheduler.lock);
    if (command->blockers == 0) {
        dependencies_make_ready(command);
        if ((options & SCHEDULER_MAY_RUN) && !command->type->unbounded &&
            command->cost <= INLINE_COST) {
            start(command, false);
            // Another thread may have enqueued behind it, and flushed, while it ran.
            if (offers_exist())
                announce_from_application();
            return;
        }
        atomic_store_explicit(&scheduler.unannounced, true, memory_order_relaxed);
    }
    scheduler.backlog += command->cost > HANDOVER_COST ? command->cost : LEAST_BACKLOG;
    if (!(options & SCHEDULER_DEFER) && scheduler.backlog >= BACKLOG_COST &&
        atomic_load_explicit(&scheduler.unannounced, memory_order_relaxed))
        announce_from_application();
}

void scheduler_end_user(struct command *command)
{
    assert(!command->stream);
    counted_retain(&command->counted);
    retire(command);
    announce_from_application();
}

struct wait {
    struct command *target;
    uint64_t help_below;
    unsigned openings;
};

// Other commands could take any time, or wait for what this thread does after its wait.
static bool may_help(const struct wait *wait, const struct command *command)
{
    bool needed = command == wait->target ||
                  (command->stream == wait->target->stream && command->sequence < wait->help_below);
    return needed && machine_range_has(command->stream->workers, self.worker) &&
           !(command->team && is_for_workers(command));
}

static struct command *next_for_waiter(const struct wait *wait)
{
    if (self.is_worker)
        return offers_next(self.worker) ?: offers_next(OFFERS_ANY_WORKER);
    if (!wait->target->stream)
        return NULL;
    const struct list *offered = &wait->target->stream->offers->commands;
    struct list *link = offered->next;
    for (int i = 0; i < WAITER_SEARCH && link != offered; i++, link = link->next) {
        struct command *command = CONTAINER_OF(link, struct command, in_ready);
        if (may_help(wait, command))
            return command;
    }
    return !list_empty(&wait->target->in_ready) && may_help(wait, wait->target) ? wait->target
                                                                                : NULL;
}

static bool start_helping(void)
{
    if (self.is_worker || self.is_helper)
        return true;
    self.worker = workers_here();
    return self.is_helper = workers_enter(self.worker);
}

static bool has_news(const void *context)
{
    const struct wait *wait = context;
    return command_status(wait->target) <= COMMAND_COMPLETE ||
           atomic_load_explicit(&scheduler.openings, memory_order_relaxed) != wait->openings;
}

// Returns false when this thread had better sleep, and leave its CPU to the worker.
static bool help(struct wait *wait)
{
    if (!start_helping())
        return false;
    struct command *command = next_for_waiter(wait);
    if (command) {
        take(command);
        return true;
    }
    if (offers_exist())
        return false;
    wait->openings = atomic_load_explicit(&scheduler.openings, memory_order_relaxed);
    scheduler_unlock();
    bool news = workers_spin(has_news, wait);
    scheduler_lock();
    return news;
}

void scheduler_wait(struct command *target, uint64_t help_below)
{
    assert(lock_held == &scheduler.lock);
    struct wait wait = {target, help_below, 0};
    bool helping = self.is_worker || runner_may_run_here(0);
    while (helping && command_status(target) > COMMAND_COMPLETE)
        helping = help(&wait);
    stop_helping();
    if (command_status(target) <= COMMAND_COMPLETE) {
        announce_from_application();
        return;
    }
    announce();
    target->has_sleepers = true;
    scheduler_unlock();
    for (int status = command_status(target); status > COMMAND_COMPLETE;
         status = command_status(target))
        lock_sleep_on(&target->status, status);
    scheduler_lock();
}
