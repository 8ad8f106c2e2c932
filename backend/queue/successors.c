#include "backend/queue/successors.h"

#include "backend/queue/dependencies.h"
#include "backend/queue/stream_state.h"
#include "memory/ranges.h"
#include "support/clock.h"

#include <sched.h>
#include <sys/param.h>

// A window lasts for about a 64th of the time that the command will take.
#define WINDOW_BYTES_PER_NANOSECOND 1024 // for each worker
#define SHORTEST_WINDOW (20 * CLOCK_MICROSECOND)

static atomic_bool has_open_window;

void successors_note_arrival(const struct command *command)
{
    struct stream *stream = command->stream;
    uint64_t end = 0;
    if (command->sweep && command->sweep->moving_bytes > machine_cache_size()) {
        uint64_t bytes = command->sweep->moving_bytes / stream->workers.count;
        end = clock_now() + MAX(bytes / WINDOW_BYTES_PER_NANOSECOND, SHORTEST_WINDOW);
        has_open_window = true;
    }
    atomic_store_explicit(&stream->window_end, end, memory_order_relaxed);
}

void successors_close_windows(void)
{
    if (atomic_load_explicit(&has_open_window, memory_order_relaxed))
        has_open_window = false;
}

static bool is_window_open(const struct stream *stream)
{
    return has_open_window && clock_now() < stream->window_end;
}

// Each arrival moves the window's end.
static void await_arrivals(const struct stream *stream, uint32_t count)
{
    for (uint64_t end = stream->window_end; count && is_window_open(stream); sched_yield()) {
        uint64_t later = stream->window_end;
        count -= later != end;
        end = later;
    }
}

static bool meets_failures(const struct command *command)
{
    for (uint32_t i = 0; i < command->use_count; i++)
        if (ranges_any(command->uses[i].allocation))
            return true;
    return command->failure || command->inherited || command->abandoned || command->cancelled;
}

// The members are all the stream's commands from the first on, so a blocker is one by its sequence.
static bool follows_members_alone(const struct command *command, struct successors *successors)
{
    const struct command *first = successors->commands[0];
    uint32_t waits_for = 0;
    for (uint32_t i = 0; i < command->edge_count; i++) {
        const struct command *blocker = command->edges[i].blocker;
        if (blocker && (blocker->stream != first->stream || blocker->sequence < first->sequence))
            return false;
        for (uint32_t j = 0; command->edges[i].passes_failure && j < successors->count; j++)
            waits_for |= (uint32_t)(successors->commands[j] == blocker) << j;
    }
    successors->waits_for[successors->count] = waits_for;
    return !command->awaits_all || first->stream->commands.next == &first->in_stream;
}

static const char *refusal_of(const struct command *command, struct successors *successors)
{
    if (command_status(command) != COMMAND_QUEUED)
        return "the next does not depend on it";
    if (!command->sweep)
        return "the next cannot be chained";
    if (!follows_members_alone(command, successors))
        return "the next waits for something else";
    return meets_failures(command) ? "the next meets a failure" : NULL;
}

// Returns whether it stopped for want of commands.
static bool extend(struct successors *successors)
{
    const struct list *all = &successors->commands[0]->stream->commands;
    lock_acquire(&dependencies_lock);
    struct list *link = successors->commands[successors->count - 1]->in_stream.next;
    for (; link != all && successors->count < CHAIN_MOST_LINKS; link = link->next) {
        struct command *command = CONTAINER_OF(link, struct command, in_stream);
        if ((successors->reason = refusal_of(command, successors)))
            break;
        successors->commands[successors->count++] = command;
    }
    lock_release(&dependencies_lock);
    return link == all && successors->count < CHAIN_MOST_LINKS;
}

void successors_gather(struct command *first, struct successors *successors)
{
    *successors = (struct successors){.count = 1, .commands = {first}};
    if (meets_failures(first)) {
        successors->reason = "it meets a failure";
        return;
    }
    bool has_room = extend(successors);
    if (has_room && is_window_open(first->stream)) {
        await_arrivals(first->stream, CHAIN_MOST_LINKS - successors->count);
        has_room = extend(successors);
    }
    if (has_room)
        successors->reason = "nothing follows it yet";
}
