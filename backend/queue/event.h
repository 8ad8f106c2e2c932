// Commands as their observers see them: waits, callbacks and user events.
#pragma once

#include "backend/queue/command.h"

// Returns once the command has ended, and helps to run it meanwhile. Then awaits the callbacks of
// its stream. Fails if a fork left the command in the parent.
bool event_wait(struct command *command);

// Posts `callback` once its status has been reached. It must live until it runs.
void event_add_callback(struct command *command, struct command_callback *callback);

// Returns NULL when there is no memory.
struct command *event_create_user(void);

// Ends a user event. An error cancels the commands that wait for it. Fails if it had ended.
bool event_set_user(struct command *command, int status);

// Fails the commands that wait for a user event, unless it has ended.
void event_abandon_user(struct command *command);
