#include "backend/check/launch_view.h"

#include "backend/check/launch_checks.h"

#include <string.h>

// How `struct launch` of backend/commands/launch.c starts.
struct launch_head {
    struct weft_launch shape;
    struct built_kernel *source;
    const struct weft_kernel_info *kernel;
    uint64_t owner;
    const struct code *selected;
    struct launch_checks checks;
    const struct code *code;
};

struct launch_view launch_view_of(const struct command *command)
{
    if (strcmp(command->type->name, "kernel") != 0)
        return (struct launch_view){0};
    const struct launch_head *launch = command->payload;
    assert(!launch->code || launch->code->info == launch->kernel);
    return (struct launch_view){launch->code, &launch->shape};
}
