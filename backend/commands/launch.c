#include "backend/commands/launch.h"

#include "backend/check/races.h"
#include "backend/check/unset.h"
#include "backend/commands/hooks.h"
#include "backend/commands/reach.h"
#include "backend/commands/report.h"
#include "backend/commands/slicing.h"
#include "backend/queue/failure_rules.h"
#include "backend/queue/print.h"
#include "backend/queue/runner.h"
#include "backend/queue/stream_state.h"
#include "backend/system/address_space.h"
#include "memory/pool.h"
#include "memory/ranges.h"
#include "support/clock.h"
#include "support/divide.h"
#include "support/log.h"
#include "support/settings.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define RUN_ITEMS 64            // merged groups are cut at multiples of this, so vectors stay full
#define ROWS_FOR_EACH_WORKER 16 // with as many rows of groups as this, no row is cut
#define LONGEST_UNCUT_ROW (1 << 16)
// Costs are scaled integers, since an inexact result may trap in the host's floating-point mode.
#define COST_SCALE 1024
#define UNKNOWN_ITEM_COST (UINT64_C(20) * COST_SCALE)
#define HIGHEST_COST (UINT64_C(1) << 50)
#define HISTORY_SIZE 1024
// A launch that is known to take this long for each byte gains nothing from a chain.
#define COMPUTING_BYTE_COST 2
#define LEAST_TIMED_BYTES                                                                          \
    (1 << 20) // with fewer, its time says more of the system than of the kernel

// One code object, ready to run the launch.
struct candidate {
    struct hooks_context context; // its code is NULL until the launch starts
    struct runner_job job;
    struct weft_launch *with_footprints; // what code that tests its footprints runs on, or NULL
};

struct launch {
    struct weft_launch shape;
    struct built_kernel *source; // the reference on `selected` covers it
    const struct weft_kernel_info *kernel;
    uint64_t owner;
    const struct code *selected; // retained; NULL when there is none
    struct candidate own;
    struct candidate rival;  // its code stays NULL if there is none
    uint64_t unit_groups[3]; // a unit is a box of this many groups
    uint64_t unit_count[3];
    struct slicing slicing; // if the command has a sweep
    bool indirect;          // its first use holds the group counts
    _Alignas(WEFT_ARGUMENTS_ALIGNMENT) char arguments[];
};

// The scaled cost of a work-item in a kernel's last launch, or 0. Kernels that share an entry only
// make each other's guess worse.
static _Atomic uint64_t item_costs[HISTORY_SIZE];

static _Atomic uint64_t *item_cost(const struct launch *launch)
{
    uint64_t hash = (uintptr_t)launch->kernel * UINT64_C(0x9e3779b97f4a7c15);
    return &item_costs[(hash >> 32) % HISTORY_SIZE];
}

static uint64_t item_count(const struct weft_launch *shape)
{
    return shape->global_size[0] * shape->global_size[1] * shape->global_size[2];
}

static uint64_t guess_cost(const struct launch *launch)
{
    uint64_t cost = atomic_load_explicit(item_cost(launch), memory_order_relaxed);
    if (__builtin_mul_overflow(cost ? cost : UNKNOWN_ITEM_COST, item_count(&launch->shape), &cost))
        return HIGHEST_COST;
    return cost / COST_SCALE;
}

// Gives a unit about `items` work-items along one dimension, or fewer if there would be fewer units
// than `least_count`. Returns the number of units.
static uint64_t cut_dimension(struct launch *launch, int dimension, uint64_t items,
                              uint64_t least_count)
{
    const struct weft_launch *shape = &launch->shape;
    uint64_t local = shape->local_size[dimension];
    while (items > local && items * least_count > shape->global_size[dimension])
        items /= 2;
    launch->unit_groups[dimension] = items > local ? divide_down(items, local) : 1;
    return launch->unit_count[dimension] =
               divide_up(shape->group_count[dimension], launch->unit_groups[dimension]);
}

// Units are multiples of the code's tile where that leaves one for each worker.
static void cut_into_units(struct command *command, const uint32_t tile[3])
{
    struct launch *launch = command->payload;
    const struct weft_launch *shape = &launch->shape;
    uint64_t workers = command->stream->workers.count;
    uint64_t columns = divide_up(shape->global_size[0], RUN_ITEMS);
    uint64_t rows = cut_dimension(launch, 2, tile[2], columns < workers ? workers : 1);
    rows *= cut_dimension(launch, 1, tile[1], columns < workers ? divide_up(workers, rows) : 1);
    uint64_t row_items = shape->global_size[0] * shape->local_size[1] * shape->local_size[2];
    if (rows >= workers * ROWS_FOR_EACH_WORKER && row_items <= LONGEST_UNCUT_ROW) {
        launch->unit_groups[0] = shape->group_count[0];
        launch->unit_count[0] = 1;
    } else {
        bool merges = !launch->kernel->uses_groups && tile[0] < RUN_ITEMS;
        cut_dimension(launch, 0, merges ? RUN_ITEMS : tile[0], divide_up(workers, rows));
    }
    command->units = launch->unit_count[0] * rows;
    assert(command->units > 0);
}

// Until the launch starts, and its code is known, each group counts as a unit.
static void count_groups(struct command *command)
{
    const struct launch *launch = command->payload;
    const uint64_t *groups = launch->shape.group_count;
    command->units = groups[0] * groups[1] * groups[2];
    command->cost = guess_cost(launch);
}

// A group that waits for another must not keep it from starting, by being in the same unit.
static void cut_into_groups(struct command *command)
{
    struct launch *launch = command->payload;
    for (int i = 0; i < 3; i++) {
        launch->unit_groups[i] = 1;
        launch->unit_count[i] = launch->shape.group_count[i];
    }
    count_groups(command);
}

static bool apply_counts(struct weft_launch *shape, const uint32_t counts[3])
{
    uint64_t items = 1;
    bool fits = true;
    for (uint64_t i = 0; i < 3; i++) {
        uint64_t last;
        shape->group_count[i] = i < shape->work_dim ? counts[i] : 1;
        shape->global_size[i] = shape->group_count[i] * shape->local_size[i];
        fits &= !__builtin_add_overflow(shape->global_size[i], shape->global_offset[i], &last);
        fits &= !__builtin_mul_overflow(items, shape->global_size[i], &items);
    }
    return fits || !shape->global_size[0] || !shape->global_size[1] || !shape->global_size[2];
}

// Returns whether the launch now has its size.
static bool read_counts(struct command *command)
{
    struct launch *launch = command->payload;
    const struct command_use *use = &command->uses[0];
    struct failure *failure =
        ranges_any(use->allocation) ? ranges_find(use->allocation, &use->span) : NULL;
    if (failure) {
        failure_rules_inherit(command, failure);
        return false;
    }
    uint32_t counts[3] = {0};
    memcpy(counts, use->span.address, use->span.size[0]);
    bool is_sized = apply_counts(&launch->shape, counts);
    if (is_sized)
        count_groups(command);
    else
        command_fail(command, failure_create(FAILURE_BOUNDS, command->name, FAILURE_NO_SITE,
                                             "kernel %s failed: its group counts (%u, %u, %u) "
                                             "give more work-items than 64 bits can count",
                                             command->name, counts[0], counts[1], counts[2]));
    return is_sized;
}

// Frees `error`, which is as code_select() left it.
static struct failure *no_code_failure(const char *name, char *error)
{
    struct failure *failure =
        error ? failure_create(FAILURE_CODE_GENERATION, name, FAILURE_NO_SITE,
                               "kernel %s failed: no code could be made for it: %s", name, error)
              : failure_create(FAILURE_NO_MEMORY, name, FAILURE_NO_SITE,
                               "kernel %s failed: no memory to make its code", name);
    free(error);
    return failure;
}

// Code that is chosen when the launch is due may take a compile, which is no part of its run time.
static void restart_clock(struct command *command)
{
    command->times[COMMAND_TIME_ENDED] = command->times[COMMAND_TIME_STARTED] = clock_now();
}

static void replace_code(struct command *command, const struct code *code, char *error)
{
    struct launch *launch = command->payload;
    if (!code) {
        command_fail(command, no_code_failure(command->name, error));
    } else if (code != launch->selected) {
        launch->selected = code; // of the same program, so the reference covers it
        restart_clock(command);
    }
}

// A stored pointer may lead to memory that was allocated after the launch was enqueued or recorded.
// Code for large objects is right for small ones too, so only a change one way needs other code.
static void check_reach(struct command *command)
{
    struct launch *launch = command->payload;
    if (!address_space_has_large_object() || launch->shape.reaches_large_object)
        return;
    launch->shape.reaches_large_object = true;
    char *error = NULL;
    const struct code *code = code_select(launch->source, &launch->shape, &error);
    replace_code(command, code, error);
}

static void check_fit(struct command *command)
{
    const struct launch *launch = command->payload;
    char *error = NULL;
    const struct code *code = code_refit(launch->selected, &launch->shape, &error);
    replace_code(command, code, error);
}

static void resize(struct command *command)
{
    const struct launch *launch = command->payload;
    if (launch->selected && launch->kernel->uses_stored_pointers)
        check_reach(command);
    if (launch->indirect && read_counts(command) && command->units)
        check_fit(command);
}

// From here on, a launch that cannot run only has to fail: a command that has failed enters no
// code.
static void prepare(struct command *command, struct candidate *candidate, const struct code *code)
{
    const struct launch *launch = command->payload;
    const struct weft_launch *shape = &launch->shape;
    if (code->tests_footprints) {
        candidate->with_footprints = code_with_footprints(code, shape);
        if (candidate->with_footprints)
            shape = candidate->with_footprints;
        else
            command_fail(command, no_code_failure(command->name, NULL));
    }
    uint64_t group_size = shape->local_size[0] * shape->local_size[1] * shape->local_size[2];
    uint64_t arena_size =
        shape->local_argument_bytes + code->arena_bytes(group_size, shape->local_argument_bytes);
    candidate->context.code = code;
    candidate->job = (struct runner_job){
        .command = command,
        .run = code->run,
        .launch = shape,
        .arena_size = arena_size,
        .flushes_denormals = code->flushes_denormals,
        .context = &candidate->context,
        .kernel = launch->kernel,
        .owner = launch->owner,
        .suits_host = runner_suits_host(code->needs->stack_bytes, arena_size),
    };
    command->needs_worker |= !candidate->job.suits_host;
    command->units_may_wait |= code->needs->may_wait != 0;
}

// Returns code that tracks bytes if the launch may reach failed ones, or else NULL.
__attribute__((cold, noinline)) static const struct code *start_tracking(struct command *command)
{
    struct launch *launch = command->payload;
    struct tracker **tracker = &launch->own.context.tracker;
    if (!reach_track_failed_bytes(command, launch->selected, &launch->shape, tracker)) {
        command_fail(command, failure_create(FAILURE_NO_MEMORY, command->name, FAILURE_NO_SITE,
                                             "kernel %s failed: no memory to track the failed "
                                             "bytes of its arguments",
                                             command->name));
        return NULL;
    }
    if (!*tracker)
        return NULL;
    log_note("kernel %s may reach failed bytes, so its accesses are tracked", command->name);
    char *error = NULL;
    const struct code *code = code_tracking(launch->selected, &launch->shape, &error);
    if (!code)
        command_fail(command, no_code_failure(command->name, error));
    restart_clock(command);
    return code;
}

// Only such an argument is ever streamed.
static bool has_pure_output(const struct weft_kernel_info *kernel)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].access == WEFT_ACCESS_WRITE)
            return true;
    return false;
}

static void start(struct command *command)
{
    struct launch *launch = command->payload;
    struct weft_launch *shape = &launch->shape;
    const struct code *code = command->meets_failures ? start_tracking(command) : NULL;
    shape->keeps_output_cached = command->keeps_output_cached && has_pure_output(launch->kernel);
    if (!code)
        code = code_fastest(launch->selected, shape);
    prepare(command, &launch->own, code);
    if (settings_check())
        launch->own.context.checks = (struct launch_checks){code, races_begin(command, code, shape),
                                                            unset_begin(command, code, shape)};
    const struct code *rival = command->chain || settings_check() ? NULL : code_rival(code, shape);
    if (rival)
        prepare(command, &launch->rival, rival);
    if (command->units_may_wait)
        cut_into_groups(command);
    else
        cut_into_units(command, code->tile);
    command->cost = guess_cost(launch);
}

// The largest box of units that starts at unit `first` and ends by unit `end`. Returns its units.
static uint64_t next_box(const uint64_t count[3], uint64_t first, uint64_t end,
                         struct weft_group_box *box)
{
    uint64_t all_rows = divide_down(first, count[0]);
    uint64_t column = first - all_rows * count[0];
    uint64_t plane = divide_down(all_rows, count[1]);
    uint64_t row = all_rows - plane * count[1];
    uint64_t units = end - first;
    *box = (struct weft_group_box){{column, row, plane}, {count[0], row + 1, plane + 1}};
    if (column || units <= count[0]) {
        if (units < count[0] - column)
            box->end[0] = column + units;
        return box->end[0] - column;
    }
    uint64_t rows = divide_down(units, count[0]);
    if (row || rows < count[1]) {
        box->end[1] = rows < count[1] - row ? row + rows : count[1];
        return (box->end[1] - row) * count[0];
    }
    box->end[1] = count[1];
    box->end[2] = plane + rows / count[1];
    return rows / count[1] * count[1] * count[0];
}

static void units_to_groups(const struct launch *launch, struct weft_group_box *box)
{
    for (int i = 0; i < 3; i++) {
        box->first[i] *= launch->unit_groups[i];
        box->end[i] = box->end[i] == launch->unit_count[i] ? launch->shape.group_count[i]
                                                           : box->end[i] * launch->unit_groups[i];
    }
}

__attribute__((unused)) static bool is_in_range(const struct weft_launch *shape,
                                                const struct weft_group_box *box)
{
    for (int i = 0; i < 3; i++)
        if (box->first[i] >= box->end[i] || box->end[i] > shape->group_count[i])
            return false;
    return true;
}

static const struct runner_error *
run_units(const struct launch *launch, const struct runner_job *job, uint64_t first, uint64_t end)
{
    const struct runner_error *error = NULL;
    while (first < end && !error) {
        struct weft_group_box box;
        // Code may take the rows of a box in any order, but the groups of a row from left to right.
        uint64_t row = launch->unit_count[0];
        uint64_t box_end = job->command->units_may_wait ? MIN(end, first - first % row + row) : end;
        first += next_box(launch->unit_count, first, box_end, &box);
        units_to_groups(launch, &box);
        assert(first <= end && is_in_range(&launch->shape, &box));
        error = runner_run(job, &box);
    }
    return error;
}

static const struct runner_error *run_turn(struct command *command, uint64_t first, uint64_t end)
{
    const struct launch *launch = command->payload;
    const struct code *code = launch->own.context.code;
    struct code_turn turn = code_take_turn(code, launch->rival.context.code);
    const struct runner_job *job = turn.code == code ? &launch->own.job : &launch->rival.job;
    const struct runner_error *error = run_units(launch, job, first, end);
    uint64_t items = (end - first) * divide_down(item_count(&launch->shape), command->units);
    code_end_turn(turn, error ? 0 : items);
    return error;
}

// An unchecked write that faults beside a mapping may have run through all of it. An access of an
// unknown kind may be a write.
static void fail_overrun_buffers(const struct command *command, const struct runner_error *error)
{
    if (error->end == RUNNER_FAULT && error->has_address && strcmp(error->access, "read") != 0)
        pool_fail_mapping(error->address, command->failure);
}

static void fail(struct command *command, const struct runner_error *error)
{
    const struct launch *launch = command->payload;
    bool is_first = error->end == RUNNER_FAILED_INPUT
                        ? failure_rules_inherit(command, error->root)
                        : command_fail(command, report_runner_error(launch->own.context.code,
                                                                    &launch->shape, error));
    fail_overrun_buffers(command, error);
    if (is_first)
        runner_stop_others(command);
}

static void run_box(struct command *command, const struct runner_job *job,
                    const struct weft_group_box *box)
{
    assert(is_in_range(job->launch, box));
    const struct runner_error *error = runner_run(job, box);
    if (error && error->end != RUNNER_STOPPED)
        fail(command, error);
}

// Code that tests its footprints is held to what the sweep says of each slice.
__attribute__((cold)) static void verify_slices(struct command *command, struct weft_group_box box)
{
    const struct launch *launch = command->payload;
    uint32_t dimension = launch->slicing.dimension;
    for (uint64_t end = box.end[dimension]; box.first[dimension] < end;
         box.first[dimension] = box.end[dimension]) {
        box.end[dimension] = MIN(box.first[dimension] + launch->slicing.groups, end);
        struct runner_job job = launch->own.job;
        struct weft_launch *narrowed =
            slicing_with_footprints(launch->own.context.code, &launch->shape, dimension, &box);
        job.launch = narrowed ? narrowed : job.launch;
        run_box(command, &job, &box);
        free(narrowed);
    }
}

static bool verifies_slices(const struct command *command)
{
    const struct launch *launch = command->payload;
    return command->sweep && launch->own.with_footprints &&
           code_footprint_steps(launch->own.context.code);
}

static void run(struct command *command, uint64_t first, uint64_t end)
{
    const struct launch *launch = command->payload;
    for (struct weft_group_box box; verifies_slices(command) && first < end;) {
        first += next_box(launch->unit_count, first, end, &box);
        units_to_groups(launch, &box);
        verify_slices(command, box);
    }
    const struct runner_error *error = launch->rival.context.code && first < end
                                           ? run_turn(command, first, end)
                                           : run_units(launch, &launch->own.job, first, end);
    if (error && error->end != RUNNER_STOPPED)
        fail(command, error);
}

static void run_slices(struct command *command, uint64_t first, uint64_t end)
{
    const struct launch *launch = command->payload;
    struct weft_group_box box = slicing_box(&launch->slicing, &launch->shape, first, end);
    if (verifies_slices(command))
        verify_slices(command, box);
    else
        run_box(command, &launch->own.job, &box);
}

static void finish(struct command *command, uint64_t spent)
{
    const struct launch *launch = command->payload;
    print_flush();
    races_end(launch->own.context.checks.races, command);
    unset_end(launch->own.context.checks.unset, command);
    if (atomic_load_explicit(&command->failure, memory_order_relaxed))
        return;
    // The time of a tracked launch says nothing of the next one's.
    if (launch->own.context.tracker) {
        tracker_heal(launch->own.context.tracker, command->failure_stamp);
        return;
    }
    atomic_store_explicit(item_cost(launch),
                          divide_down(spent * COST_SCALE, item_count(&launch->shape)) + 1,
                          memory_order_relaxed);
    code_account(launch->own.context.code, &launch->shape,
                 command->times[COMMAND_TIME_ENDED] - command->times[COMMAND_TIME_STARTED]);
}

static void failed(struct command *command)
{
    const struct launch *launch = command->payload;
    if (launch->selected && command->units)
        reach_narrow_outputs(command, launch->selected, &launch->shape);
}

static void dispose(struct command *command)
{
    const struct launch *launch = command->payload;
    tracker_destroy(launch->own.context.tracker);
    free(launch->own.with_footprints);
    free(launch->rival.with_footprints);
    if (launch->selected)
        code_release(launch->selected);
}

static void cloned(struct command *command)
{
    struct launch *launch = command->payload;
    launch->shape.arguments = launch->arguments;
    if (!launch->selected)
        return;
    if (launch->kernel->uses_stored_pointers)
        address_space_note_handover();
    code_retain(launch->selected);
    if (!launch->indirect)
        command->cost = guess_cost(launch);
}

static const struct command_type launch_type = {
    .name = "kernel",
    .resize = resize,
    .start = start,
    .run = run,
    .run_slices = run_slices,
    .finish = finish,
    .failed = failed,
    .dispose = dispose,
    .cloned = cloned,
    .unbounded = true,
};

// The name must outlive the kernel, so it becomes that of a failure which the command keeps.
static void fail_without_code(struct command *command, char *error)
{
    struct failure *failure = no_code_failure(command->name, error);
    command_keep(command, &failure->counted);
    command->name = failure->command;
    command_fail(command, failure);
}

static void widen_grid_stride(struct command *command)
{
    struct launch *launch = command->payload;
    struct weft_launch wide = launch->shape;
    if (!slicing_widen(launch->selected, &wide))
        return;
    char *error = NULL;
    const struct code *code = code_select(launch->source, &wide, &error);
    free(error);
    if (!code || !slicing_is_independent(code, &wide))
        return;
    log_note("kernel %s gets a work-item for each index of its loop", command->name);
    launch->shape = wide;
    launch->selected = code; // of the same program, so the reference covers it
    count_groups(command);
}

static void add_sweep(struct command *command)
{
    struct launch *launch = command->payload;
    struct weft_launch shape = launch->shape;
    slicing_thin_groups(launch->kernel, &shape);
    struct sweep *sweep = slicing_sweep(launch->selected, &shape, command->cost, &launch->slicing,
                                        &command->why_unchained);
    if (sweep && *item_cost(launch) && sweep->moving_bytes > LEAST_TIMED_BYTES &&
        command->cost > sweep->moving_bytes * COMPUTING_BYTE_COST) {
        command->why_unchained = "it computes for longer than its data takes to move";
        counted_release(&sweep->counted);
        return;
    }
    if (sweep) {
        command->sweep = sweep;
        launch->shape = shape;
        count_groups(command);
    }
}

static void select_code(struct command *command)
{
    struct launch *launch = command->payload;
    char *error = NULL;
    launch->selected = code_select(launch->source, &launch->shape, &error);
    if (!launch->selected) {
        launch->indirect = false;
        fail_without_code(command, error);
        return;
    }
    code_retain(launch->selected);
    const struct weft_grid_stride *stride = &launch->selected->needs->grid_stride;
    if (!launch->indirect && (stride->end || stride->size))
        widen_grid_stride(command);
    if (!launch->indirect && sweep_suits_cost(command->cost))
        add_sweep(command);
}

struct command *launch_create(struct built_kernel *kernel, const struct weft_kernel_info *info,
                              uint64_t owner, const struct weft_launch *shape, uint32_t use_limit,
                              const struct command_use *counts)
{

    struct command *command = command_create(&launch_type, use_limit + 1 + (counts != NULL),
                                             sizeof(struct launch) + info->argument_block_size);
    if (!command)
        return NULL;
    struct launch *launch = command->payload;
    launch->shape = *shape;
    launch->shape.arguments = launch->arguments;
    launch->shape.keeps_output_cached = false;
    if (info->argument_block_size)
        memcpy(launch->arguments, shape->arguments, info->argument_block_size);
    launch->shape.reaches_large_object =
        info->uses_stored_pointers && address_space_had_large_object();
    if (info->uses_stored_pointers)
        address_space_note_handover();
    launch->source = kernel;
    launch->owner = owner;
    launch->kernel = info;
    launch->selected = NULL;
    launch->own.context = launch->rival.context = (struct hooks_context){0};
    launch->own.with_footprints = launch->rival.with_footprints = NULL;
    launch->indirect = counts != NULL;
    if (counts)
        command_add_use(command, counts);
    else
        count_groups(command);
    if (command->units) {
        command->name = info->name;
        select_code(command);
    }
    return command;
}
