#include "backend/queue/command_trace.h"

#include "support/clock.h"
#include "support/trace.h"

#include <stdio.h>

// Commands of a queue may overlap, so they are asynchronous events.
void command_trace(const struct command *command)
{
    struct trace_interval interval = {.category = "command",
                                      .name = command->name,
                                      .began = command->times[COMMAND_TIME_STARTED],
                                      .ended = command->times[COMMAND_TIME_ENDED]};
    uint64_t waited = interval.began - command->times[COMMAND_TIME_QUEUED];
    snprintf(interval.id, sizeof interval.id, "%p-%" PRIu64, (void *)command->stream,
             command->sequence);
    char chain[128] = "";
    if (command->chain)
        snprintf(chain, sizeof chain, ",\"chain\":%" PRIu64, command->chain);
    else if (command->why_unchained)
        snprintf(chain, sizeof chain, ",\"not_chained\":\"%s\"", command->why_unchained);
    snprintf(interval.arguments, sizeof interval.arguments,
             "\"queue\":\"%p\",\"status\":%d,\"queued_us\":" TRACE_TIME "%s",
             (void *)command->stream, command->outcome, TRACE_TIME_PARTS(waited), chain);
    trace_async(&interval);
}

void command_trace_work(const struct command *command, uint64_t nanoseconds)
{
    trace_span("work", command->name, clock_now() - nanoseconds);
}
