#include "backend/stream.h"

#include "backend/graph.h"
#include "backend/scheduler.h"
#include "backend/trace.h"
#include "support/clock.h"

#include <stdlib.h>

void stream_init(struct stream *stream, const struct stream_hooks *hooks, struct seat_range seats)
{
    *stream = (struct stream){.hooks = hooks, .seats = seats, .in_order = true};
    list_init(&stream->commands);
}

void stream_close(struct stream *stream)
{
    scheduler_flush();
    scheduler_lock();
    stream->closed = true;
    bool empty = list_empty(&stream->commands);
    scheduler_unlock();
    if (empty)
        stream->hooks->destroy(stream);
}

void stream_forget_failures(struct stream *stream)
{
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

static bool make_room_for_edges(struct command *command, size_t count)
{
    if (count > sizeof command->inline_edges / sizeof *command->inline_edges)
        command->edges = malloc(count * sizeof *command->edges);
    return command->edges != NULL;
}

bool stream_submit(struct stream *stream, struct command *command, struct command *const *wait_list,
                   uint32_t wait_count, unsigned options)
{
    if (waits_for_parent(wait_list, wait_count) ||
        !make_room_for_edges(command, (size_t)wait_count + 1))
        return false;
    command->generation = scheduler_generation();
    command->timed = stream->timed || trace_enabled();
    if (command->timed)
        command->times[COMMAND_TIME_QUEUED] = clock_now();

    scheduler_lock();
    bool accepted = !is_stranded(stream);
    if (accepted) {
        stream->generation = command->generation;
        graph_insert(stream, command, wait_list, wait_count, options);
        scheduler_accept(command, options & STREAM_BLOCKING);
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

bool stream_finish(struct stream *stream)
{
    scheduler_lock();
    bool stranded = is_stranded(stream);
    uint64_t end = stranded ? 0 : stream->next_sequence;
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
