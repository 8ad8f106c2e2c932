#include "backend/queue/scheduler.h"

#include "backend/queue/chain.h"
#include "backend/queue/command_trace.h"
#include "backend/queue/demand.h"
#include "backend/queue/dependencies.h"
#include "backend/queue/failure_rules.h"
#include "backend/queue/offers.h"
#include "backend/queue/runner.h"
#include "backend/queue/successors.h"
#include "backend/queue/team.h"
#include "backend/queue/workers.h"
#include "support/clock.h"
#include "support/divide.h"
#include "support/lock.h"
#include "support/log.h"
#include "support/tally.h"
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

// Guarded by the lock, but for what is atomic.
static struct {
    _Alignas(128) struct command *ended; // to release after unlocking
    uint64_t backlog;                    // cost enqueued since the last announcement

    uint32_t generation;
    bool has_posted; // callbacks, to dispatch after unlocking
    bool has_demand; // to call workers for after unlocking
    atomic_bool unannounced;
    _Alignas(128) atomic_uint openings; // rises when there is something new for a helper to join
    _Atomic uint64_t unshared;          // cost that ran on too few threads, to save a wake-up
} scheduler;

// The calling thread's place in the pool.
static THREAD_LOCAL struct {
    uint32_t worker; // the one that it is, or that it replaces as a helper
    bool is_worker;
    bool is_helper;
    bool stands_in;       // for workers that could not start
    bool owes_workers;    // and must do so once it is out of its team
    bool has_handed_over; // a command to the workers, since it began to wait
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
    lock_guard_fork(&dependencies_lock);
    pthread_atfork(NULL, NULL, start_child);
    workers_prepare(work_as_worker);
}

uint32_t scheduler_generation(void)
{
    return scheduler.generation;
}

void scheduler_lock(void)
{
    lock_acquire(&dependencies_lock);
}

// Calling workers

static uint32_t here(void)
{
    return self.is_worker || self.is_helper ? self.worker : workers_here();
}

void scheduler_unlock(void)
{
    struct command *ended = scheduler.ended;
    bool has_posted = scheduler.has_posted, has_demand = scheduler.has_demand;
    scheduler.ended = NULL;
    scheduler.has_posted = scheduler.has_demand = false;
    lock_release(&dependencies_lock);

    bool all_started = !has_demand || !demand_exists(OFFERS_ANY_WORKER) ||
                       demand_call_for_all(OFFERS_ANY_WORKER, here());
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
    if (!all_started || (self.owes_workers && !self.stands_in))
        run_without_workers();
}

static uint32_t threads_worth(const struct command *command, uint64_t units, uint64_t cost)
{
    uint64_t threads = cost / THREAD_COST;
    if (threads > units)
        threads = units;
    if (threads > command->stream->workers.count)
        threads = command->stream->workers.count;
    return threads ? (uint32_t)threads : 1;
}

// A run of commands that are each too short for a wake-up is worth one in the end. Threads that
// race here only move that moment.
static bool is_worth_waking(const struct command *command)
{
    uint64_t cost = atomic_load_explicit(&scheduler.unshared, memory_order_relaxed) + command->cost;
    atomic_store_explicit(&scheduler.unshared, cost < WAKE_COST ? cost : 0, memory_order_relaxed);
    return cost >= WAKE_COST;
}

static void tell_helpers(void)
{
    atomic_fetch_add(TALLIED(&scheduler.openings), 1);
}

// Has workers called for all that is ready. What gets none is found by the next to become idle, or
// by the next thread to stop helping.
static void announce(void)
{
    assert(lock_held == &dependencies_lock);
    scheduler.backlog = 0;
    atomic_store_explicit(&scheduler.unannounced, false, memory_order_relaxed);
    if (!offers_announce())
        return;
    tell_helpers();
    scheduler.has_demand = true;
}

// For a thread that goes back to the application, and most likely waits soon. If it does not, the
// team calls this CPU's worker after the first chunk, so that chunk must be short.
static void announce_from_application(void)
{
    const struct command *first = self.is_worker ? NULL : offers_next(OFFERS_ANY_WORKER);
    if (first && first->cost / WAKE_COST <= first->units)
        workers_reserve(workers_here());
    announce();
}

// A member cannot stand in for a worker that is refused its thread until it has left the team. By
// then others may have left work to that worker, taking it for busy.
static void reinforce(struct team *team)
{
    self.owes_workers |= !demand_call_for_team(team, here());
    if (team->vacancies)
        tell_helpers();
}

void scheduler_start_all(void)
{
    if (!atomic_load_explicit(&scheduler.unannounced, memory_order_relaxed))
        return;
    scheduler_lock();
    announce_from_application();
    scheduler_unlock();
}

void scheduler_flush(void)
{
    successors_close_windows();
    scheduler_start_all();
}

static void stop_helping(void)
{
    if (!self.is_helper)
        return;
    workers_leave(self.worker);
    self.is_helper = false;
    scheduler.has_demand = true; // for all that it knows
}

// Ending commands. Each function here starts and ends with the lock held, unless it says not.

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
    assert(lock_held == &dependencies_lock);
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
    assert(lock_held == &dependencies_lock);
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
    if (chain_is(command)) {
        conclude(chain_end(command, now));
        return;
    }
    command->times[COMMAND_TIME_ENDED] = now;
    if (command->type->finish)
        command->type->finish(command, spent);
    conclude(command);
}

// Running commands. Unless it says otherwise, each function here starts without the lock. One that
// returns a bool says whether this thread has ended a command, and so holds the lock.

static bool leave_team(struct team *team, uint32_t worker, uint64_t spent)
{
    struct command *command = team_leave(team, worker, &spent);
    if (command)
        finish(command, clock_now(), spent);
    return command;
}

static bool work_in_team(struct team *team, uint32_t seat)
{
    assert(!lock_held && command_status(team->command) == COMMAND_RUNNING);
    uint32_t worker = self.worker;
    uint64_t spent = team_work(team, worker, seat, reinforce);
    if (trace_enabled())
        command_trace_work(team->command, spent);
    return leave_team(team, worker, spent);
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

// Opens a team that this thread does not join. Even a worker only offers a gang, as an older one
// may need it first.
static void hand_over(struct team *team)
{
    scheduler_lock();
    if (team_needs_gang(team->command))
        offers_open_gang(team);
    else
        team_open(team, TEAM_NO_FOUNDER, WORKERS_RESERVED);
    tell_helpers();
    scheduler.has_demand = true;
    self.has_handed_over = true;
    scheduler_unlock();
}

static bool run_units(struct command *command)
{
    uint64_t began = command->times[COMMAND_TIME_STARTED];
    if (self.is_helper && command->type->unbounded && !runner_may_run_here(began))
        command->needs_worker = true;
    bool hands_over =
        team_needs_gang(command) || (command->needs_worker && !self.is_worker && !self.stands_in);
    uint64_t done = hands_over || threads_worth(command, command->units, command->cost) > 1
                        ? 0
                        : run_alone(command);
    uint64_t left = command->units - done;
    struct team *team =
        left ? team_prepare(&command->stream->offers->teams,
                            &(struct team_task){command, done, done ? clock_now() - began : 0,
                                                threads_worth(command, left, command->cost)})
             : NULL;
    if (team && hands_over) {
        hand_over(team);
        return false;
    }
    if (team) {
        team_open(team, self.worker, is_worth_waking(command) ? WORKERS_SLEEPING : WORKERS_AWAKE);
        reinforce(team);
        return work_in_team(team, 0);
    }
    if (left)
        command->type->run(command, done, command->units);
    uint64_t now = began ? clock_now() : 0;
    if (trace_enabled())
        command_trace_work(command, now - began);
    finish(command, now, now - began);
    return true;
}

static bool execute(struct command *command)
{
    const struct command_type *type = command->type;
    assert(!lock_held && command_status(command) == COMMAND_RUNNING);
    if ((command->timed || type->unbounded) && !command->has_run)
        command->times[COMMAND_TIME_ENDED] = command->times[COMMAND_TIME_STARTED] = clock_now();
    if (!failure_rules_admit(command) || !command->units || !type->run) {
        conclude(command);
        return true;
    }
    struct command *chain = command->sweep ? chain_form(command) : NULL;
    if (chain)
        return run_units(chain);
    if (command->why_unchained)
        log_note("%s is not chained, because %s", command->name, command->why_unchained);
    if (command->sweep && command->times[COMMAND_TIME_STARTED]) // the window is no part of its time
        command->times[COMMAND_TIME_STARTED] = clock_now();
    if (type->start)
        type->start(command);
    return run_units(command);
}

// Starts with the lock.
static bool start(struct command *command, bool announce_others)
{
    assert(lock_held == &dependencies_lock);
    dependencies_start(command);
    scheduler_post_callbacks(command);
    if (announce_others)
        announce();
    scheduler_unlock();
    return execute(command);
}

// A worker's life

// Whether the calling worker must leave what it was called for to others.
static bool is_diverted(const struct team *team)
{
    const struct team *gang = offers_oldest_gang(self.worker);
    return (gang && gang != team) || workers_has_helper(self.worker);
}

static void decline(struct workers_call call)
{
    demand_give_back(call);
    if (!demand_call_for_all(self.worker, self.worker))
        run_without_workers();
}

static bool answer_team(struct workers_call call)
{
    if (!team_join(call.team, self.worker))
        return false;
    if (!is_diverted(call.team))
        return work_in_team(call.team, call.seat);
    if (leave_team(call.team, self.worker, 0))
        return true;
    decline(call);
    return false;
}

static bool answer_ticket(struct workers_call call)
{
    if (!call.offers->announced)
        return false;
    if (is_diverted(NULL)) {
        decline(call);
        return false;
    }
    scheduler_lock();
    const struct list *commands = &call.offers->commands;
    return list_empty(commands) ||
           start(CONTAINER_OF(commands->next, struct command, in_ready), true);
}

// The thread that ends a command goes straight on to those that are ready.
static void answer(struct workers_call call)
{
    bool has_lock = call.team ? answer_team(call) : answer_ticket(call);
    for (struct command *next; has_lock && (next = offers_next(self.worker)) &&
                               !is_diverted(NULL) && !demand_is_pressing(self.worker);)
        has_lock = start(next, true);
    if (has_lock) {
        announce();
        scheduler_unlock();
    } else if (self.owes_workers) {
        run_without_workers();
    }
}

static void work_as_worker(uint32_t worker)
{
    self.worker = worker;
    self.is_worker = true;
    for (;;) {
        struct workers_call call;
        if (!workers_await_call(worker, &call))
            run_without_workers();
        answer(call);
        do {
            while (!workers_has_helper(worker) && demand_take(worker, &call))
                answer(call);
            workers_idle(worker);
        } while (demand_exists(worker) && workers_resume(worker));
    }
}

static struct team *any_open_team(void)
{
    struct team *gang = offers_oldest_gang(OFFERS_ANY_WORKER);
    OFFERS_EACH (offers, OFFERS_ANY_WORKER)
        for (struct team *team = offers->teams; team && !gang; team = team->next)
            if (team->is_open)
                return team;
    return gang;
}

// When the system refuses a thread, the caller stands in for it. So does a worker, since the
// commands may be those of a sub-device that has no other.
static void run_without_workers(void)
{
    if (self.stands_in)
        return;
    self.stands_in = true;
    // Whatever the answer, there is no other thread to run them.
    if (!self.is_worker)
        runner_may_run_here(clock_now());
    for (bool has_lock = false;;) {
        if (!has_lock)
            scheduler_lock();
        struct team *team = any_open_team();
        struct command *command = team ? NULL : offers_next(OFFERS_ANY_WORKER);
        if (command) {
            has_lock = start(command, true);
            continue;
        }
        self.owes_workers = false;
        scheduler_unlock();
        if (!team)
            break;
        has_lock = team_join(team, self.worker) && work_in_team(team, 0);
    }
    self.stands_in = false;
}

// Entering and waiting

void scheduler_accept(struct command *command, unsigned options)
{
    assert(lock_held == &dependencies_lock);
    successors_note_arrival(command);
    if (command->blockers == 0) {
        dependencies_make_ready(command);
        if ((options & SCHEDULER_MAY_RUN) && !command->type->unbounded &&
            command->cost <= INLINE_COST && !command->sweep) {
            if (!start(command, false))
                scheduler_lock();
            // Another thread may have enqueued behind it, and flushed, while it ran.
            if (offers_next(OFFERS_ANY_WORKER))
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
    return command->stream == wait->target->stream &&
           (command->sequence == wait->target->sequence || command->sequence < wait->help_below) &&
           machine_range_has(command->stream->workers, self.worker);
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

// Joins a team of the target's stream, if one is open, and works in it if it may.
static bool help_team(const struct wait *wait)
{
    const struct stream *stream = wait->target->stream;
    for (struct team *team = stream ? stream->offers->teams : NULL; team; team = team->next) {
        if (!team->is_open || team->stream != stream || !team_join(team, self.worker))
            continue;
        bool works = may_help(wait, team->command) && !is_for_workers(team->command);
        scheduler_unlock();
        bool has_ended =
            works ? work_in_team(team, demand_take_seat(team)) : leave_team(team, self.worker, 0);
        if (!has_ended)
            scheduler_lock();
        if (works || has_ended || command_status(wait->target) <= COMMAND_COMPLETE)
            return true;
    }
    return false;
}

// A worker waits only in a native kernel, and may be the only one that there is.
static bool help_any_team(void)
{
    struct team *team = any_open_team();
    if (!team)
        return false;
    scheduler_unlock();
    if (!team_join(team, self.worker) || !work_in_team(team, demand_take_seat(team)))
        scheduler_lock();
    return true;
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
    wait->openings = scheduler.openings;
    if (self.is_worker ? help_any_team() : help_team(wait))
        return true;
    struct command *command = next_for_waiter(wait);
    if (command) {
        if (!start(command, true))
            scheduler_lock();
        return !self.has_handed_over;
    }
    if (offers_next(OFFERS_ANY_WORKER) || demand_exists(self.worker))
        return false;
    scheduler_unlock();
    bool news = workers_spin(has_news, wait);
    scheduler_lock();
    return news;
}

void scheduler_wait(struct command *target, uint64_t help_below)
{
    assert(lock_held == &dependencies_lock);
    struct wait wait = {target, help_below, 0};
    self.has_handed_over = false;
    successors_close_windows();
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
