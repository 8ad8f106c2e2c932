#include "backend/commands/slicing.h"

#include "backend/code/fit_inputs.h"
#include "backend/code/launch_copy.h"
#include "backend/queue/runner.h"
#include "compiler/abi/image.h"
#include "support/clock.h"
#include "support/divide.h"
#include "support/settings.h"

#include <stdlib.h>
#include <sys/param.h>

#define SLICE_ITEMS 64   // at least, along dimension 0, so that vectors stay full and aligned
#define SLICE_COLUMNS 16 // the same, where each has a column of work-items
#define MOST_STACK ((uint64_t)1 << 20)
#define INDEX_BYTES 16 // a guess at what a loop moves for each index
// A footprint of more steps is evaluated only for a launch that takes this long for each.
#define FREE_STEPS 512
#define STEP_COST (4 * CLOCK_MICROSECOND)

const char *slicing_obstacle(const struct code *code)
{
    static const char *const hazards[] = {[WEFT_HAZARD_CHECK] = "it has checks that may fail",
                                          [WEFT_HAZARD_ATOMIC] = "it has atomics",
                                          [WEFT_HAZARD_TRAP] = "it may trap"};
    if (settings_check())
        return "WEFT_CHECK is on";
    if (!code_footprint_steps(code))
        return "it has no footprint";
    if (code->needs->hazard)
        return hazards[code->needs->hazard];
    if (code->needs->may_wait)
        return "its groups may wait for each other";
    if (code->info->uses_printf)
        return "it prints";
    if (code->info->uses_stored_pointers || code->info->uses_variables)
        return "it reaches memory other than its arguments";
    if (code->needs->stack_bytes > MOST_STACK)
        return "it may overflow its stack";
    return runner_timeout() ? "it may time out" : NULL;
}

static const void *value_of(const struct weft_launch *launch,
                            const struct weft_argument_info *argument)
{
    return (const char *)launch->arguments + argument->offset;
}

static bool is_buffer(const struct weft_argument_info *argument)
{
    return argument->kind == WEFT_ARGUMENT_GLOBAL || argument->kind == WEFT_ARGUMENT_CONSTANT;
}

// UINT64_MAX if the size of one is not known.
static uint64_t buffer_bytes(const struct weft_kernel_info *kernel,
                             const struct weft_launch *launch)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct weft_buffer_argument *buffer = value_of(launch, &kernel->arguments[i]);
        if (!is_buffer(&kernel->arguments[i]) || !kernel->arguments[i].access)
            continue;
        if (buffer->size == UINT64_MAX)
            return UINT64_MAX;
        bytes += buffer->before + buffer->size;
    }
    return bytes;
}

// The ranges of `footprint` are those of one group id, and count from the buffer's address.
static void add_buffer(struct sweep *sweep, const struct weft_buffer_argument *buffer,
                       const struct footprint_sweep *footprint, uint64_t groups)
{
    int64_t address = (intptr_t)buffer->address;
    for (int writes = 0; writes < 2; writes++) {
        struct weft_byte_range range = writes ? footprint->rest.written : footprint->rest.read;
        if (range.first < range.end)
            sweep_add(sweep, (struct sweep_access){.first = address + range.first,
                                                   .end = address + range.end +
                                                          footprint->slope * (int64_t)(groups - 1),
                                                   .slope = footprint->slope * (int64_t)groups,
                                                   .lowest = address - (int64_t)buffer->before,
                                                   .limit = address + (int64_t)buffer->size,
                                                   .writes = writes});
    }
}

// An image has no footprint, so any slice may touch all of it.
static void add_image(struct sweep *sweep, const struct weft_image_argument *image, bool writes)
{
    int64_t first = (intptr_t)image->address, end = first + (int64_t)image->size;
    sweep_add(sweep, (struct sweep_access){first, end, 0, first, end, writes});
}

static struct sweep *make_sweep(const struct code *code, const struct weft_launch *launch,
                                const struct slicing *slicing)
{
    const struct weft_kernel_info *kernel = code->info;
    struct footprint_sweep *footprints = code_sweep(code, launch, slicing->dimension);
    struct sweep *sweep =
        footprints
            ? sweep_create(divide_up(launch->group_count[slicing->dimension], slicing->groups),
                           2 * kernel->argument_count)
            : NULL;
    for (uint32_t i = 0; sweep && i < kernel->argument_count; i++) {
        const struct weft_argument_info *argument = &kernel->arguments[i];
        if (is_buffer(argument))
            add_buffer(sweep, value_of(launch, argument), &footprints[i], slicing->groups);
        else if (argument->kind == WEFT_ARGUMENT_IMAGE)
            add_image(sweep, value_of(launch, argument), argument->access & WEFT_ACCESS_WRITE);
    }
    free(footprints);
    return sweep;
}

void slicing_thin_groups(const struct weft_kernel_info *kernel, struct weft_launch *launch)
{
    for (int i = 1; i < 3 && !kernel->uses_groups && !kernel->uses_sub_groups; i++) {
        launch->local_size[i] = 1;
        launch->group_count[i] = launch->global_size[i];
    }
}

static bool spans_much(const struct sweep *sweep)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < sweep->count; i++)
        bytes += (uint64_t)(sweep->accesses[i].limit - sweep->accesses[i].lowest);
    return sweep_suits_bytes(bytes / 2); // most are counted as read and as written
}

struct sweep *slicing_sweep(const struct code *code, const struct weft_launch *launch,
                            uint64_t cost, struct slicing *slicing, const char **reason)
{
    uint64_t bytes = buffer_bytes(code->info, launch), steps = code_footprint_steps(code);
    if (bytes != UINT64_MAX && !sweep_suits_bytes(bytes))
        return NULL;
    *reason = bytes == UINT64_MAX ? "the size of an argument is not known" : slicing_obstacle(code);
    if (!*reason && steps > FREE_STEPS && cost < steps * STEP_COST)
        *reason = "its footprint would take too long to work out";
    if (*reason)
        return NULL;
    for (uint32_t dimension = 3; dimension-- > 0;) {
        uint64_t items = dimension ? 1 : launch->work_dim > 1 ? SLICE_COLUMNS : SLICE_ITEMS;
        *slicing = (struct slicing){dimension, divide_up(items, launch->local_size[dimension])};
        struct sweep *sweep = launch->group_count[dimension] > slicing->groups
                                  ? make_sweep(code, launch, slicing)
                                  : NULL;
        if (sweep && sweep_suits_bytes(sweep->moving_bytes)) {
            *reason = NULL;
            return sweep;
        }
        if (sweep && spans_much(sweep))
            *reason = "its groups do not each keep to a part of its data";
        counted_release(sweep ? &sweep->counted : NULL);
    }
    return NULL;
}

bool slicing_widen(const struct code *code, struct weft_launch *launch)
{
    struct weft_grid_stride stride = code->needs->grid_stride;
    int64_t end = stride.size
                      ? fit_input_value((struct fit_input){(uint32_t)stride.end,
                                                           (uint16_t)stride.size, FIT_INPUT_SCALAR},
                                        launch)
                      : (int64_t)stride.end;
    uint64_t size = launch->global_size[0], local = launch->local_size[0];
    if (end <= 0 || end >= WEFT_GRID_STRIDE_LIMIT || (uint64_t)end <= size ||
        !sweep_suits_bytes((uint64_t)end * INDEX_BYTES) || launch->global_offset[0] ||
        size % local || launch->global_size[1] > 1 || launch->global_size[2] > 1 ||
        slicing_obstacle(code) || buffer_bytes(code->info, launch) == UINT64_MAX)
        return false;
    launch->group_count[0] = divide_up((uint64_t)end, local);
    launch->global_size[0] = launch->group_count[0] * local;
    return true;
}

bool slicing_is_independent(const struct code *code, const struct weft_launch *launch)
{
    struct sweep *sweep =
        slicing_obstacle(code) ? NULL : make_sweep(code, launch, &(struct slicing){0, 1});
    bool is_independent = sweep && sweep_has_independent_slices(sweep);
    counted_release(sweep ? &sweep->counted : NULL);
    return is_independent;
}

struct weft_group_box slicing_box(const struct slicing *slicing, const struct weft_launch *launch,
                                  uint64_t first, uint64_t end)
{
    const uint64_t *groups = launch->group_count;
    struct weft_group_box box = {.end = {groups[0], groups[1], groups[2]}};
    box.first[slicing->dimension] = first * slicing->groups;
    box.end[slicing->dimension] = MIN(end * slicing->groups, groups[slicing->dimension]);
    return box;
}

static struct weft_byte_range moved(struct weft_byte_range range, int64_t first, int64_t last)
{
    return range.first < range.end ? (struct weft_byte_range){range.first + first, range.end + last}
                                   : range;
}

struct weft_launch *slicing_with_footprints(const struct code *code,
                                            const struct weft_launch *launch, unsigned dimension,
                                            const struct weft_group_box *box)
{
    struct footprint_sweep *sweeps = code_sweep(code, launch, dimension);
    struct weft_launch *copy = sweeps ? code_with_footprints(code, launch) : NULL;
    for (uint32_t i = 0; copy && i < code->info->argument_count; i++) {
        struct weft_footprint *footprint =
            (struct weft_footprint *)launch_copy_extra(code->info, copy) + i;
        int64_t first = sweeps[i].slope * (int64_t)box->first[dimension];
        int64_t last = sweeps[i].slope * (int64_t)(box->end[dimension] - 1);
        if (is_buffer(&code->info->arguments[i]))
            *footprint = (struct weft_footprint){moved(sweeps[i].rest.read, first, last),
                                                 moved(sweeps[i].rest.written, first, last)};
    }
    free(sweeps);
    return copy;
}
