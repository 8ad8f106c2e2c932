#include "backend/check/unset.h"

const struct weft_unset_hooks unset_hooks;

struct unset *unset_begin(struct command *command, const struct code *code,
                          const struct weft_launch *launch)
{
    (void)command, (void)code, (void)launch;
    return NULL;
}

void unset_end(struct unset *unset, struct command *command)
{
    (void)unset, (void)command;
}
