// Gives a launch the footprints of its arguments.
#include "backend/code/code_object.h"
#include "backend/code/launch_copy.h"

#include <stdlib.h>

struct weft_footprint *code_footprints(const struct code *code, const struct weft_launch *launch)
{
    const struct fit *fit = &code_object_of(code)->fit;
    if (!fit->program || !launch->global_size[0])
        return NULL;
    uint32_t count = code->info->argument_count;
    struct weft_footprint *footprints = malloc((count + 1) * sizeof *footprints);
    if (footprints && fit_evaluate(fit, launch, footprints, count) != FIT_NO_MEMORY)
        return footprints;
    free(footprints);
    return NULL;
}

struct weft_launch *code_with_footprints(const struct code *code, const struct weft_launch *launch)
{
    uint32_t count = code->info->argument_count;
    struct weft_launch *copy =
        launch_copy_create(code->info, launch, count * sizeof(struct weft_footprint));
    if (copy && fit_evaluate(&code_object_of(code)->fit, launch,
                             launch_copy_extra(code->info, copy), count) != FIT_NO_MEMORY)
        return copy;
    free(copy);
    return NULL;
}

struct footprint_sweep *code_sweep(const struct code *code, const struct weft_launch *launch,
                                   unsigned dimension)
{
    const struct weft_footprint_program *program = code_object_of(code)->fit.program;
    uint32_t count = code->info->argument_count;
    struct footprint_sweep *sweeps = malloc((count + 1) * sizeof *sweeps);
    void *workspace = malloc(footprint_workspace_size(program));
    if (sweeps && workspace) {
        footprint_sweep(program, launch, dimension, sweeps, count, workspace);
    } else {
        free(sweeps);
        sweeps = NULL;
    }
    free(workspace);
    return sweeps;
}

uint64_t code_footprint_steps(const struct code *code)
{
    const struct weft_footprint_program *program = code_object_of(code)->fit.program;
    return program ? program->count : 0;
}
