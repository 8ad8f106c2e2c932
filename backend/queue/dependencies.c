#include "backend/queue/dependencies.h"

#include "backend/queue/offers.h"
#include "support/clock.h"

#include <assert.h>

_Alignas(128) struct lock dependencies_lock;

static void inherit(struct command *waiter, struct command *ended)
{
    if (ended->outcome >= 0)
        return;
    struct failure *failure = atomic_load_explicit(&ended->failure, memory_order_relaxed);
    if (failure && !waiter->inherited)
        waiter->inherited = failure_retain(failure);
    else if (!failure && ended->abandoned)
        waiter->abandoned = true;
    else if (!failure)
        waiter->cancelled = true;
}

static void add_edge(struct command *waiter, struct command *blocker, bool passes_failure)
{
    assert(waiter != blocker && command_status(blocker) > COMMAND_COMPLETE);
    assert(waiter->edges != waiter->inline_edges ||
           waiter->edge_count < sizeof waiter->inline_edges / sizeof *waiter->inline_edges);
    waiter->blockers++;
    struct command_edge *edge = &waiter->edges[waiter->edge_count++];
    *edge = (struct command_edge){blocker->waiters, waiter, blocker, passes_failure};
    blocker->waiters = edge;
}

void dependencies_follow(struct command *command, struct command *earlier)
{
    add_edge(command, earlier, false);
}

void dependencies_insert(struct stream *stream, struct command *command,
                         const struct stream_order *order)
{
    assert(command_status(command) == COMMAND_QUEUED && !command->stream && !command->blockers);
    for (uint32_t i = 0; i < order->wait_count; i++) {
        if (command_status(order->wait_list[i]) > COMMAND_COMPLETE)
            add_edge(command, order->wait_list[i], true);
        else
            inherit(command, order->wait_list[i]);
    }
    if (stream->in_order || (order->options & STREAM_AWAITS_ALL)) {
        command->awaits_all = !list_empty(&stream->commands);
        command->blockers += command->awaits_all;
    } else if (stream->barrier) {
        add_edge(command, stream->barrier, false);
    }
    if (order->options & STREAM_BARRIER)
        stream->barrier = command;
    command->stream = stream;
    command->sequence = stream->family->next_sequence++;
    list_append(&stream->commands, &command->in_stream);
}

void dependencies_make_ready(struct command *command)
{
    assert(command_status(command) == COMMAND_QUEUED && !command->blockers && !command->awaits_all);
    assert(list_empty(&command->in_ready));
    if (command->timed && !command->has_run)
        command->times[COMMAND_TIME_SUBMITTED] = clock_now();
    atomic_store_explicit(&command->status, COMMAND_SUBMITTED, memory_order_release);
    struct stream *stream = command->stream;
    assert(!stream->in_order || stream->commands.next == &command->in_stream);
    assert(stream->offered <= stream->workers.count);
    assert(stream->offered == stream->workers.count || list_empty(&stream->reserve));
    command->in_reserve = stream->offered == stream->workers.count;
    stream->offered += !command->in_reserve;
    if (command->in_reserve)
        list_append(&stream->reserve, &command->in_ready);
    else
        offers_add(command);
}

void dependencies_start(struct command *command)
{
    struct stream *stream = command->stream;
    assert(command_status(command) == COMMAND_SUBMITTED && !list_empty(&command->in_ready));
    assert(stream->offered > 0);
    atomic_store_explicit(&command->status, COMMAND_RUNNING, memory_order_release);
    if (command->in_reserve) {
        list_remove(&command->in_ready);
        return;
    }
    offers_withdraw(command);
    if (list_empty(&stream->reserve)) {
        stream->offered--;
        return;
    }
    struct command *next = CONTAINER_OF(stream->reserve.next, struct command, in_ready);
    next->in_reserve = false;
    list_remove(&next->in_ready);
    offers_add(next);
}

static void unblock(struct command *command)
{
    assert(command->blockers > 0);
    if (--command->blockers == 0)
        dependencies_make_ready(command);
}

static void unblock_waiters(struct command *command)
{
    // The list is newest first, and commands should start in the order in which they came.
    struct command_edge *oldest = NULL;
    while (command->waiters) {
        struct command_edge *edge = command->waiters;
        command->waiters = edge->next;
        edge->next = oldest;
        oldest = edge;
    }
    for (struct command_edge *edge = oldest; edge; edge = edge->next) {
        edge->blocker = NULL;
        if (edge->passes_failure)
            inherit(edge->waiter, command);
        unblock(edge->waiter);
    }
}

static void remember_failure(struct stream *stream, struct failure *failure)
{
    for (uint32_t i = 0; i < stream->failure_count; i++) {
        if (stream->failures[i] == failure)
            return;
    }
    if (stream->failure_count == STREAM_FAILURES_KEPT) {
        failure_release(stream->failures[0]);
        stream->failure_count--;
        for (uint32_t i = 0; i < stream->failure_count; i++)
            stream->failures[i] = stream->failures[i + 1];
    }
    stream->failures[stream->failure_count++] = failure_retain(failure);
}

static void leave_stream(struct command *command)
{
    struct stream *stream = command->stream;
    struct failure *failure = atomic_load_explicit(&command->failure, memory_order_relaxed);
    if (failure)
        remember_failure(stream, failure);
    if (stream->barrier == command)
        stream->barrier = NULL;
    list_remove(&command->in_stream);
    if (list_empty(&stream->commands))
        return;
    struct command *oldest = CONTAINER_OF(stream->commands.next, struct command, in_stream);
    if (oldest->awaits_all) {
        oldest->awaits_all = false;
        unblock(oldest);
    }
}

struct stream *dependencies_retire(struct command *command)
{
    struct stream *stream = command->stream;
    assert(command_status(command) == (stream ? COMMAND_RUNNING : COMMAND_SUBMITTED));
    assert(command->outcome <= COMMAND_COMPLETE && list_empty(&command->in_ready));
    assert(!command->failure || command->outcome < COMMAND_COMPLETE);
    if (stream)
        leave_stream(command);
    unblock_waiters(command);
    atomic_store_explicit(&command->status, command->outcome, memory_order_release);
    return stream && stream->closed && list_empty(&stream->commands) ? stream : NULL;
}

// Unlinks those that wait for `trigger`, oldest first.
static struct command_callback *take_callbacks(struct command *command, int trigger)
{
    struct command_callback *due = NULL;
    struct command_callback **link = &command->callbacks;
    while (*link) {
        struct command_callback *callback = *link;
        if (callback->trigger != trigger) {
            link = &callback->next;
            continue;
        }
        *link = callback->next;
        callback->next = due;
        due = callback;
    }
    return due;
}

struct command_callback *dependencies_take_callbacks(struct command *command, int status)
{
    struct command_callback *due = NULL, **end = &due;
    for (int trigger = COMMAND_SUBMITTED; trigger >= COMMAND_COMPLETE && trigger >= status;
         trigger--)
        for (*end = take_callbacks(command, trigger); *end; end = &(*end)->next)
            (*end)->status = status < 0 ? status : trigger;
    return due;
}
