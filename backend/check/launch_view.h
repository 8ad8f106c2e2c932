// What a launch's command holds, for those who watch it.
#pragma once

#include "backend/code/code.h"
#include "backend/queue/command.h"

// Valid until the command lets go of its objects.
struct launch_view {
    const struct code *code; // that ran. NULL for another command, or a launch that never started
    const struct weft_launch *shape;
};

struct launch_view launch_view_of(const struct command *command);
