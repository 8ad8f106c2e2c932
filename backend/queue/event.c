#include "backend/queue/event.h"

#include "backend/queue/scheduler.h"
#include "backend/system/address_space.h"

#include <assert.h>

static bool await_end(struct command *command)
{
    if (command_status(command) <= COMMAND_COMPLETE)
        return true;
    if (command->generation != scheduler_generation())
        return false;
    scheduler_lock();
    if (command_status(command) > COMMAND_COMPLETE) {
        bool follows_all = command->stream && (command->stream->in_order || command->awaits_all);
        scheduler_wait(command, follows_all ? command->sequence : 0);
    }
    scheduler_unlock();
    assert(command_status(command) <= COMMAND_COMPLETE);
    return true;
}

bool event_wait(struct command *command)
{
    if (!await_end(command))
        return false;
    callbacks_await(command->stream);
    return true;
}

void event_add_callback(struct command *command, struct command_callback *callback)
{
    assert(callback->trigger >= COMMAND_COMPLETE && callback->trigger <= COMMAND_SUBMITTED);
    scheduler_lock();
    callback->next = command->callbacks;
    command->callbacks = callback;
    if (command_status(command) <= callback->trigger)
        scheduler_post_callbacks(command);
    scheduler_unlock();
    scheduler_flush();
}

struct command *event_create_user(void)
{
    struct command *command = command_create_empty("user event", 0);
    if (command) {
        atomic_init(&command->status, COMMAND_SUBMITTED);
        command->generation = scheduler_generation();
    }
    return command;
}

static bool end_user(struct command *command, int status, bool abandoned)
{
    assert(status <= COMMAND_COMPLETE);
    scheduler_lock();
    bool pending = command_status(command) > COMMAND_COMPLETE;
    if (pending) {
        command->outcome = status;
        command->abandoned = abandoned;
        // What waited for it before a fork belongs to the parent.
        if (command->generation != scheduler_generation())
            command->waiters = NULL;
        scheduler_end_user(command);
    }
    scheduler_unlock();
    return pending;
}

bool event_set_user(struct command *command, int status)
{
    address_space_note_handover();
    return end_user(command, status, false);
}

void event_abandon_user(struct command *command)
{
    if (command_status(command) > COMMAND_COMPLETE)
        end_user(command, COMMAND_FAILED, true);
}
