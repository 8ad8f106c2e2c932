#include "backend/queue/stream.h"

#include "backend/queue/dependencies.h"
#include "backend/queue/offers.h"
#include "backend/queue/scheduler.h"
#include "support/clock.h"
#include "support/trace.h"

#include <assert.h>
#include <stdlib.h>

void stream_family_init(struct stream_family *family)
{
    list_init(&family->streams);
    family->next_sequence = 0;
}

bool stream_init(struct stream *stream, struct stream_family *family,
                 const struct stream_hooks *hooks, struct worker_range workers)
{
    assert(workers.count > 0 && workers.first + workers.count <= machine_worker_count());
    *stream =
        (struct stream){.family = family, .hooks = hooks, .workers = workers, .in_order = true};
    list_init(&stream->commands);
    list_init(&stream->reserve);
    scheduler_lock();
    stream->offers = offers_for(workers);
    if (stream->offers)
        list_append(&family->streams, &stream->in_family);
    scheduler_unlock();
    return stream->offers;
}

void stream_close(struct stream *stream)
{
    scheduler_flush();
    scheduler_lock();
    assert(!stream->closed);
    stream->closed = true;
    bool empty = list_empty(&stream->commands);
    scheduler_unlock();
    if (empty)
        stream->hooks->destroy(stream);
}

void stream_dispose(struct stream *stream)
{
    scheduler_lock();
    assert(list_empty(&stream->commands) && list_empty(&stream->reserve));
    assert(!stream->offered && !stream->barrier);
    list_remove(&stream->in_family);

    scheduler_unlock();
    while (stream->failure_count)
        failure_release(stream->failures[--stream->failure_count]);
}

static bool is_stranded(const struct stream *stream)
{
    return !list_empty(&stream->commands) && stream->generation != scheduler_generation();
}

static bool waits_for_parent(struct command *const *wait_list, uint32_t wait_count)
{
    for (uint32_t i = 0; i < wait_count; i++) {
        if (wait_list[i]->generation != scheduler_generation() &&
            command_status(wait_list[i]) > COMMAND_COMPLETE)
            return true;
    }
    return false;
}

static bool prepare(const struct stream *stream, struct command *command, size_t edge_count)
{
    for (uint32_t i = 0; i < command->use_count; i++)
        if (allocation_is_blank(command->uses[i].allocation))
            allocation_place(command->uses[i].allocation, machine_nodes(stream->workers));
    command->generation = scheduler_generation();
    command->timed = stream->timed || trace_enabled();
    if (command->timed)
        command->times[COMMAND_TIME_QUEUED] = clock_now();
    if (edge_count > sizeof command->inline_edges / sizeof *command->inline_edges)
        command->edges = malloc(edge_count * sizeof *command->edges);
    return command->edges != NULL;
}

static void insert_followers(struct stream *stream, struct command *const *commands, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        struct stream_order order = {commands, i == count - 1 ? i : 1, 0};
        dependencies_insert(stream, commands[i], &order);
        if (!stream->in_order)
            dependencies_follow(commands[i], commands[i - 1]);
        scheduler_accept(commands[i], SCHEDULER_DEFER);
    }
}

bool stream_submit(struct stream *stream, struct command *const *commands, uint32_t count,
                   const struct stream_order *order)
{
    assert(count > 0);
    if (waits_for_parent(order->wait_list, order->wait_count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        size_t edge_count = i == 0 ? order->wait_count + (size_t)1 : i == count - 1 ? i + 2 : 3;
        if (!prepare(stream, commands[i], edge_count))
            return false;
    }
    scheduler_lock();
    bool accepted = !is_stranded(stream);
    if (accepted) {
        stream->generation = scheduler_generation();
        dependencies_insert(stream, commands[0], order);
        insert_followers(stream, commands, count);
        scheduler_accept(commands[0], (count > 1 ? 0 : SCHEDULER_MAY_RUN) |
                                          (order->options & STREAM_BLOCKING ? SCHEDULER_DEFER : 0));
    }
    scheduler_unlock();
    return accepted;
}

static struct command *newest_before(struct stream *stream, uint64_t sequence)
{
    for (struct list *link = stream->commands.previous; link != &stream->commands;
         link = link->previous) {
        struct command *command = CONTAINER_OF(link, struct command, in_stream);
        if (command->sequence < sequence)
            return command;
    }
    return NULL;
}

static bool finish_commands(struct stream *stream)
{
    scheduler_lock();
    bool stranded = is_stranded(stream);
    uint64_t end = stranded ? 0 : stream->family->next_sequence;
    for (struct command *command; (command = newest_before(stream, end));) {
        counted_retain(&command->counted);
        scheduler_wait(command, end);
        bool more = newest_before(stream, end) != NULL;
        scheduler_unlock();
        command_release(command);
        if (!more)
            return true;
        scheduler_lock();
    }
    scheduler_unlock();
    return !stranded;
}

bool stream_finish(struct stream *stream)
{
    bool finished = finish_commands(stream);
    callbacks_await(stream);
    return finished;
}

static struct command *any_before(struct stream_family *family, uint64_t sequence)
{
    for (struct list *link = family->streams.next; link != &family->streams; link = link->next) {
        struct stream *stream = CONTAINER_OF(link, struct stream, in_family);
        struct command *command = is_stranded(stream) ? NULL : newest_before(stream, sequence);
        if (command) {
            // The next search starts here, and not at the streams that are done.
            list_remove(&family->streams);
            list_append(link, &family->streams);
            return command;
        }
    }
    return NULL;
}

void stream_family_finish(struct stream_family *family)
{
    scheduler_lock();
    uint64_t end = family->next_sequence;
    for (struct command *command; (command = any_before(family, end));) {
        counted_retain(&command->counted);
        scheduler_wait(command, end);
        scheduler_unlock();
        command_release(command);
        scheduler_lock();
    }
    scheduler_unlock();
}

uint32_t stream_failures(struct stream *stream, struct failure **failures, uint32_t limit,
                         bool drain)
{
    scheduler_lock();
    uint32_t count = stream->failure_count;
    uint32_t taken = count < limit ? count : limit;
    for (uint32_t i = 0; i < taken; i++)
        failures[i] = drain ? stream->failures[i] : failure_retain(stream->failures[i]);
    if (drain) {
        stream->failure_count -= taken;
        for (uint32_t i = 0; i < stream->failure_count; i++)
            stream->failures[i] = stream->failures[i + taken];
    }
    scheduler_unlock();
    return count;
}
