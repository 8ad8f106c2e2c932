#include "backend/check/races.h"

const struct weft_races_hooks races_hooks;

struct races *races_begin(struct command *command, const struct code *code,
                          const struct weft_launch *launch)
{
    (void)command, (void)code, (void)launch;
    return NULL;
}

void races_end(struct races *races, struct command *command)
{
    (void)races, (void)command;
}
