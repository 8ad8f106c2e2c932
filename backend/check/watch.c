// A watched command gets a type of its own: a copy of the one that it had, but for `dispose`
// and perhaps `run`.
#include "backend/check/watch.h"

#include "backend/check/findings.h"
#include "backend/check/launch_view.h"
#include "backend/check/profiler.h"
#include "support/settings.h"

#include <stdlib.h>

struct watch {
    struct command_type type;
    const struct command_type *original;
    struct command_order order;
    struct command *wait_list[];
};

bool watch_is_wanted(void)
{
    static _Atomic int is_wanted = -1;
    if (is_wanted < 0)
        is_wanted = settings_check() || profiler_is_on();
    return is_wanted;
}

static void dispose(struct command *command)
{
    struct watch *watch = CONTAINER_OF(command->type, struct watch, type);
    const struct code *code = launch_view_of(command).code;
    if (code && profiler_is_on())
        profiler_note_launch(command);
    if (code && settings_check())
        findings_note_launch(code);
    if (settings_check())
        command_races_end(&watch->order, command);
    for (uint32_t i = 0; i < watch->order.wait_count; i++)
        command_release(watch->wait_list[i]);
    command->type = watch->original;
    free(watch);
    if (command->type->dispose)
        command->type->dispose(command);
}

// The application's function may end a user event, or wake a thread that enqueues, before it
// returns.
static void call_host(struct command *command, uint64_t first, uint64_t end)
{
    const struct watch *watch = CONTAINER_OF(command->type, struct watch, type);
    command_races_call_host(&watch->order, command);
    watch->original->run(command, first, end);
}

static bool watch_one(const struct stream *stream, struct command *command,
                      const struct stream_order *order, enum command_role role)
{
    struct watch *watch = malloc(sizeof *watch + order->wait_count * sizeof(struct command *));
    if (!watch)
        return false;
    *watch =
        (struct watch){*command->type,
                       command->type,
                       {.follows_all = stream->in_order || (order->options & STREAM_AWAITS_ALL),
                        .is_barrier = order->options & STREAM_BARRIER,
                        .role = role,
                        .wait_count = order->wait_count,
                        .wait_list = watch->wait_list}};
    for (uint32_t i = 0; i < order->wait_count; i++)
        counted_retain(&(watch->wait_list[i] = order->wait_list[i])->counted);
    if (settings_check())
        command_races_begin(&watch->order);
    if (settings_check() && role == COMMAND_ROLE_CALLS_HOST)
        watch->type.run = call_host;
    watch->type.dispose = dispose;
    command->type = &watch->type;
    return true;
}

bool watch_commands(const struct stream *stream, struct command *const *commands, uint32_t count,
                    const struct stream_order *order, enum command_role role)
{
    bool is_watched = watch_one(stream, commands[0], order, role);
    for (uint32_t i = 1; is_watched && i < count; i++)
        is_watched =
            watch_one(stream, commands[i], &(struct stream_order){&commands[i - 1], 1, 0}, role);
    return is_watched;
}
