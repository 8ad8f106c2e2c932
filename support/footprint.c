#include "support/footprint.h"

#include "compiler/abi/kernel.h"
#include "support/drift.h"

#include <assert.h>
#include <string.h>

// No loop lives to repeat more often.
#define MOST_TRIPS ((wide_int)1 << 63)

enum { LAUNCH_VARIABLES = 12, NO_SWEEP = 3 };

static const struct drift unreached = {.ids = {1, 0}};

// A number that doubles or halves runs through 32 bits in this many iterations.
enum { MAX_UNROLLED = 33 };
// No further loop is unrolled after this many steps, which take a few milliseconds.
enum { UNROLLING_STEPS = 50000 };

// In place of an iteration's number.
#define ALL_ITERATIONS UINT32_MAX

struct value {
    struct form form;
    // Of an arm and those before it, of a loop variable's first value, or of a state's next.
    struct interval range;
    uint32_t count; // of those arms that can be taken, or of the constraints at a mark
    bool was_contradictory;
    bool is_reached, is_outside; // of an access, in any iteration
    struct drift drift; // of an arm or an access, in a sweep. Its ids are empty if none gets there
};

struct evaluation {
    const struct footprint_query *query;
    const struct weft_step *steps;
    unsigned swept_dimension; // or NO_SWEEP
    uint64_t steps_taken;
    uint32_t iteration; // of the loop whose states come next
    bool repeats, all_fit;
    struct abstract state;
    struct form group_ids[3], local_ids[3], global_ids[3], local_sizes[3];
    struct value values[];
};

size_t footprint_workspace_size(const struct weft_footprint_program *program)
{
    return sizeof(struct evaluation) + program->count * sizeof(struct value) +
           (program->count * ABSTRACT_NEW_VARIABLES + LAUNCH_VARIABLES) * sizeof(struct interval);
}

static struct form between(struct evaluation *evaluation, wide_int low, wide_int high)
{
    return abstract_within(&evaluation->state, (struct interval){low, high}, 64);
}

static void start_dimension(struct evaluation *evaluation, unsigned d)
{
    const struct weft_launch *launch = evaluation->query->launch;
    const struct weft_group_box *box = evaluation->query->box;
    uint64_t local = launch->local_size[d];
    evaluation->local_ids[d] = between(evaluation, 0, (local ? local : WEFT_MAX_GROUP_SIZE) - 1);
    evaluation->local_sizes[d] =
        local ? form_of_constant(local) : between(evaluation, 1, WEFT_MAX_GROUP_SIZE);
    if (!launch->arguments) {
        evaluation->group_ids[d] = between(evaluation, 0, UINT64_MAX);
        evaluation->global_ids[d] = between(evaluation, 0, UINT64_MAX);
        return;
    }
    uint64_t end = box ? box->end[d] : launch->group_count[d];
    evaluation->group_ids[d] = between(evaluation, box ? box->first[d] : 0, (wide_int)end - 1);
    struct form *id = &evaluation->global_ids[d];
    form_combine(id, &evaluation->local_ids[d], local, &evaluation->group_ids[d]);
    if ((wide_int)end * local > launch->global_size[d]) { // the last group is short
        struct form excess = *id;
        excess.constant -= (wide_int)launch->global_size[d] - 1;
        system_assume(&evaluation->state.system, &excess, false);
        evaluation->local_sizes[d] = between(evaluation, 1, local);
    }
    id->constant += launch->global_offset[d];
}

static struct form read_input(struct evaluation *evaluation, const struct weft_step *step)
{
    const struct weft_launch *launch = evaluation->query->launch;
    if (!launch->arguments)
        return abstract_any(&evaluation->state, step->bits);
    const char *base = step->kind == WEFT_STEP_ARGUMENT ? launch->arguments : (const void *)launch;
    uint64_t word = 0;
    memcpy(&word, base + step->number, step->bits / 8);
    return form_of_constant((int64_t)(word << (64 - step->bits)) >> (64 - step->bits));
}

static void forget(struct evaluation *evaluation, const struct value *mark)
{
    evaluation->state.system.constraint_count = mark->count;
    evaluation->state.system.is_contradictory = mark->was_contradictory;
}

static struct interval hull(struct interval left, struct interval right)
{
    return (struct interval){left.low < right.low ? left.low : right.low,
                             left.high > right.high ? left.high : right.high};
}

static void add_arm(struct evaluation *evaluation, const struct weft_step *step, struct value *arm)
{
    const struct system *system = &evaluation->state.system;
    const struct value *previous = &evaluation->values[step->left];
    *arm = previous == arm ? (struct value){0} : *previous;
    arm->drift = unreached;
    if (system->is_contradictory)
        return;
    arm->form = evaluation->values[step->right].form;
    struct interval range = system_range(system, &arm->form);
    arm->range = arm->count++ ? hull(arm->range, range) : range;
    if (evaluation->swept_dimension != NO_SWEEP)
        arm->drift = drift_of(&evaluation->state, &arm->form);
}

static bool is_reached(const struct drift *drift)
{
    return drift->ids.low <= drift->ids.high;
}

// In `y > 0 ? y - 1 : 0` the arm that stands still is taken for one id alone, so the choice moves
// as the other arm does.
static struct form choose_in_sweep(struct evaluation *evaluation, const struct weft_step *choice)
{
    const struct value *values = evaluation->values;
    int64_t slope = 0;
    for (uint32_t i = choice->left, later = UINT32_MAX; i != later;
         later = i, i = evaluation->steps[i].left)
        slope = slope ? slope : values[i].drift.slope;
    struct interval rest = {1, 0};
    for (uint32_t i = choice->left, later = UINT32_MAX; i != later;
         later = i, i = evaluation->steps[i].left) {
        struct interval own = drift_against(&values[i].drift, slope);
        if (is_reached(&values[i].drift))
            rest = rest.low > rest.high ? own : hull(rest, own);
    }
    struct form moving = {0, {slope}, {evaluation->state.swept}, slope != 0};
    return abstract_near(&evaluation->state, &moving, rest, values[choice->left].range,
                         choice->bits);
}

// What held for the last trip to end holds in this one. It is kept if it holds for the first too,
// which gives `do { ... } while (++i < n)` its bound.
static bool outlasts_trip(struct system *system, struct constraint *constraint, uint32_t trips)
{
    struct form *form = &constraint->form;
    if (constraint->is_equality || !form->count || form->variables[form->count - 1] != trips)
        return false;
    form->constant -= form->scales[form->count - 1];
    struct form first = *form;
    first.count--;
    return system_highest(system, &first) <= 0;
}

// If the loop cannot repeat after trip n, it has no later one.
static void end_trips(struct evaluation *evaluation, const struct weft_step *step)
{
    struct system *system = &evaluation->state.system;
    const struct form *trips = &evaluation->values[step->left].form;
    struct interval *range = &system->variables[trips->variables[0]];
    wide_int last = system->is_contradictory ? -1 : system_highest(system, trips);
    uint32_t end = system->constraint_count;
    bool is_bounded = last < range->high;
    forget(evaluation, &evaluation->values[step->right]);
    evaluation->state.trips = ABSTRACT_NO_TRIPS;
    range->high = !is_bounded ? MOST_TRIPS : last < 0 ? 0 : last + 1;
    for (uint32_t i = system->constraint_count; is_bounded && i < end; i++) {
        struct constraint constraint = system->constraints[i];
        if (outlasts_trip(system, &constraint, trips->variables[0]))
            system->constraints[system->constraint_count++] = constraint;
    }
}

static struct form start_variable(struct evaluation *evaluation, const struct weft_step *step,
                                  struct value *variable)
{
    struct interval first =
        system_range(&evaluation->state.system, &evaluation->values[step->left].form);
    struct interval assumed = abstract_type_range(step->bits, true);
    variable->range = first;
    if (step->detail == WEFT_RISES)
        assumed.low = first.low;
    else if (step->detail == WEFT_FALLS_TO_ZERO && first.low >= 0)
        assumed = (struct interval){0, first.high};
    return system_add_variable(&evaluation->state.system, assumed);
}

// By induction: the first value is in the assumed range, and so is the next after any that is.
static void end_variable(struct evaluation *evaluation, const struct weft_step *step)
{
    struct system *system = &evaluation->state.system;
    const struct value *variable = &evaluation->values[step->left];
    struct interval *assumed = &system->variables[variable->form.variables[0]];
    struct interval reached = variable->range;
    if (!system->is_contradictory)
        reached = hull(reached, system_range(system, &evaluation->values[step->right].form));
    bool holds = reached.low >= assumed->low && reached.high <= assumed->high;
    *assumed = holds ? reached : abstract_type_range(step->bits, true);
}

static struct form start_state(struct evaluation *evaluation, const struct weft_step *step,
                               const struct value *state)
{
    if (evaluation->iteration == ALL_ITERATIONS)
        return evaluation->values[step->right].form;
    if (!evaluation->iteration)
        return evaluation->values[step->left].form;
    if (step->detail && state->range.low < state->range.high)
        return evaluation->values[step->right].form;
    return abstract_within(&evaluation->state, state->range, step->bits);
}

static int64_t saturate(wide_int number)
{
    return number < INT64_MIN ? INT64_MIN : number > INT64_MAX ? INT64_MAX : (int64_t)number;
}

static void widen(struct weft_byte_range *range, struct interval bytes)
{
    if (range->first < range->end)
        bytes = hull(bytes, (struct interval){range->first, range->end - 1});
    *range = (struct weft_byte_range){saturate(bytes.low), saturate(bytes.high + 1)};
}

static void add_bytes(struct weft_footprint *footprint, unsigned kinds, struct interval bytes)
{
    if (bytes.low > bytes.high)
        return;
    if (kinds & WEFT_ACCESS_READ)
        widen(&footprint->read, bytes);
    if (kinds & WEFT_ACCESS_WRITE)
        widen(&footprint->written, bytes);
}

static void record(const struct footprint_query *query, const struct weft_step *step,
                   struct interval bytes)
{
    if (query->arguments && step->kind != WEFT_STEP_ARRAY_ACCESS)
        add_bytes(&query->arguments[step->detail], step->bits, bytes);
}

// The offsets of an object's bytes.
static struct interval object_of(const struct footprint_query *query, const struct weft_step *step)
{
    if (step->kind == WEFT_STEP_ARRAY_ACCESS)
        return (struct interval){0, (wide_int)step->number - 1};
    const char *block = step->kind == WEFT_STEP_LOCAL_ACCESS && query->local_arguments
                            ? query->local_arguments
                            : query->launch->arguments;
    if (!block)
        return (struct interval){0, -1};
    const void *argument = block + step->number;
    if (step->kind == WEFT_STEP_LOCAL_ACCESS)
        return (struct interval){0, (wide_int)((const struct weft_local_argument *)argument)->size -
                                        1};
    const struct weft_buffer_argument *buffer = argument;
    if (buffer->size == UINT64_MAX)
        return (struct interval){INT64_MIN, INT64_MAX - 1};
    return (struct interval){-(wide_int)buffer->before, (wide_int)buffer->size - 1};
}

static bool is_inside(struct evaluation *evaluation, const struct weft_step *step)
{
    const struct system *system = &evaluation->state.system;
    struct interval bytes = system_range(system, &evaluation->values[step->left].form);
    wide_int length = system_highest(system, &evaluation->values[step->right].form);
    if (bytes.low > bytes.high || length < 1)
        return true;
    bytes.high += length - 1;
    struct interval object = object_of(evaluation->query, step);
    bool fits = bytes.low >= object.low && bytes.high <= object.high;
    // An offset outside the object may wrap back into any part of it.
    if (!system->is_contradictory)
        record(evaluation->query, step, fits ? bytes : object);
    return fits;
}

// Of the bytes of an access, and not only the first.
static struct drift drift_of_access(struct evaluation *evaluation, const struct weft_step *step)
{
    const struct system *system = &evaluation->state.system;
    wide_int length = system_highest(system, &evaluation->values[step->right].form);
    if (system->is_contradictory || length < 1)
        return unreached;
    struct drift drift = drift_of(&evaluation->state, &evaluation->values[step->left].form);
    drift.rest.high += length - 1;
    return drift;
}

static struct form compute(struct evaluation *evaluation, const struct weft_step *step,
                           struct value *value)
{
    struct abstract *state = &evaluation->state;
    const struct value *left = &evaluation->values[step->left];
    switch (step->kind) {
    case WEFT_STEP_CONSTANT:
        return form_of_constant(step->number);
    case WEFT_STEP_ARGUMENT:
    case WEFT_STEP_LAUNCH_WORD:
        return read_input(evaluation, step);
    case WEFT_STEP_GROUP_ID:
        return evaluation->group_ids[step->detail];
    case WEFT_STEP_LOCAL_ID:
        return evaluation->local_ids[step->detail];
    case WEFT_STEP_GLOBAL_ID:
        return evaluation->global_ids[step->detail];
    case WEFT_STEP_LOCAL_SIZE:
        return evaluation->local_sizes[step->detail];
    case WEFT_STEP_ANY:
        return abstract_any(state, step->bits);
    case WEFT_STEP_BETWEEN:
        return between(evaluation, left->form.constant,
                       evaluation->values[step->right].form.constant);
    case WEFT_STEP_STATE:
        return start_state(evaluation, step, value);
    case WEFT_STEP_AS_SIGNED:
    case WEFT_STEP_AS_UNSIGNED:
        return abstract_extend(state, &left->form, step->bits, step->kind == WEFT_STEP_AS_SIGNED);
    case WEFT_STEP_CHOICE:
        if (left->count < 2)
            return left->form;
        return evaluation->swept_dimension != NO_SWEEP
                   ? choose_in_sweep(evaluation, step)
                   : abstract_within(state, left->range, step->bits);
    case WEFT_STEP_TRIPS:
        state->trips = state->system.variable_count;
        return system_add_variable(&state->system, (struct interval){0, MOST_TRIPS});
    case WEFT_STEP_VARIABLE:
        return start_variable(evaluation, step, value);
    default:
        return abstract_binary(state, step->kind, &left->form,
                               &evaluation->values[step->right].form, step->bits);
    }
}

// Returns false for an access that may be outside.
static bool take_step(struct evaluation *evaluation, const struct weft_step *step,
                      struct value *value)
{
    const struct value *values = evaluation->values;
    switch (step->kind) {
    case WEFT_STEP_ASSUME:
        abstract_assume(&evaluation->state, step->detail, &values[step->left].form,
                        &values[step->right].form, step->bits);
        break;
    case WEFT_STEP_MARK:
        value->count = evaluation->state.system.constraint_count;
        value->was_contradictory = evaluation->state.system.is_contradictory;
        break;
    case WEFT_STEP_FORGET:
        forget(evaluation, &values[step->left]);
        break;
    case WEFT_STEP_ARM:
        add_arm(evaluation, step, value);
        break;
    case WEFT_STEP_END_TRIPS:
        end_trips(evaluation, step);
        break;
    case WEFT_STEP_END_VARIABLE:
        end_variable(evaluation, step);
        break;
    case WEFT_STEP_NEXT:
        evaluation->values[step->left].range =
            system_range(&evaluation->state.system, &values[step->right].form);
        break;
    case WEFT_STEP_REPEAT:
        evaluation->repeats = !evaluation->state.system.is_contradictory;
        forget(evaluation, &values[step->left]);
        break;
    case WEFT_STEP_UNROLL:
    case WEFT_STEP_SKIP:
        break;
    case WEFT_STEP_BUFFER_ACCESS:
    case WEFT_STEP_LOCAL_ACCESS:
    case WEFT_STEP_ARRAY_ACCESS:
        if (evaluation->swept_dimension == NO_SWEEP)
            return is_inside(evaluation, step);
        if (step->kind == WEFT_STEP_BUFFER_ACCESS)
            value->drift = drift_of_access(evaluation, step);
        break;
    case WEFT_STEP_CHECKED_ACCESS:
        record(evaluation->query, step, object_of(evaluation->query, step));
        break;
    default:
        value->form = compute(evaluation, step, value);
    }
    return true;
}

static void take_steps(struct evaluation *evaluation, uint64_t first, uint64_t end);

// Returns whether the loop may repeat. All that the iteration learns is forgotten.
static bool take_iteration(struct evaluation *evaluation, uint32_t iteration, uint64_t first,
                           uint64_t end)
{
    struct system *system = &evaluation->state.system;
    struct value mark = {.count = system->constraint_count,
                         .was_contradictory = system->is_contradictory};
    uint32_t variables = system->variable_count;
    evaluation->iteration = iteration;
    take_steps(evaluation, first, end);
    forget(evaluation, &mark);
    system->variable_count = variables;
    return evaluation->repeats;
}

static void unroll(struct evaluation *evaluation, uint64_t first, uint64_t end)
{
    uint64_t body = first;
    while (body < end && evaluation->steps[body - 1].kind != WEFT_STEP_REPEAT)
        body++;
    uint32_t count = 0;
    bool repeats = true;
    while (repeats && count < MAX_UNROLLED && evaluation->steps_taken < UNROLLING_STEPS)
        repeats = take_iteration(evaluation, count++, first, body);
    if (repeats)
        take_iteration(evaluation, ALL_ITERATIONS, first, end);
    for (uint32_t iteration = 0; !repeats && iteration < count; iteration++)
        take_iteration(evaluation, iteration, first, end);
}

static void take_steps(struct evaluation *evaluation, uint64_t first, uint64_t end)
{
    const struct system *system = &evaluation->state.system;
    for (uint64_t i = first; i < end; i++, evaluation->steps_taken++) {
        const struct weft_step *step = &evaluation->steps[i];
        if (system->is_thorough && step->kind == WEFT_STEP_UNROLL)
            unroll(evaluation, i + 1, step->right);
        if (system->is_thorough && (step->kind == WEFT_STEP_UNROLL ||
                                    (step->kind == WEFT_STEP_SKIP && system->is_contradictory))) {
            i = step->right - 1U;
            continue;
        }
        bool fits = take_step(evaluation, step, &evaluation->values[i]);
        if (evaluation->query->is_inside && !(system->is_thorough && system->is_contradictory)) {
            evaluation->values[i].is_reached = true;
            evaluation->values[i].is_outside |= !fits;
        }
        evaluation->all_fit &= fits || system->is_contradictory;
    }
}

static bool evaluate(const struct weft_footprint_program *program,
                     const struct footprint_query *query, struct evaluation *evaluation,
                     bool is_thorough)
{
    struct system *system = &evaluation->state.system;
    evaluation->query = query;
    evaluation->steps = program->steps;
    evaluation->steps_taken = 0;
    evaluation->iteration = ALL_ITERATIONS;
    evaluation->all_fit = true;
    evaluation->state.trips = ABSTRACT_NO_TRIPS;
    system->variables = (struct interval *)(evaluation->values + program->count);
    system->variable_count = system->constraint_count = 0;
    system->is_contradictory = false;
    system->is_thorough = is_thorough;
    for (unsigned d = 0; d < 3; d++)
        start_dimension(evaluation, d);
    evaluation->state.swept = evaluation->swept_dimension == NO_SWEEP
                                  ? ABSTRACT_NO_SWEEP
                                  : evaluation->group_ids[evaluation->swept_dimension].variables[0];
    if (query->arguments)
        memset(query->arguments, 0, query->argument_count * sizeof *query->arguments);
    for (uint64_t i = 0; query->is_inside && i < program->count; i++)
        evaluation->values[i].is_reached = evaluation->values[i].is_outside = false;

    take_steps(evaluation, 0, program->count);
    for (uint64_t i = 0; query->is_inside && i < program->count; i++)
        query->is_inside[i] =
            (is_thorough && query->is_inside[i]) ||
            (evaluation->values[i].is_reached && !evaluation->values[i].is_outside);
    return evaluation->all_fit;
}

bool footprint_evaluate(const struct weft_footprint_program *program,
                        const struct footprint_query *query, void *workspace)
{
    struct evaluation *evaluation = workspace;
    evaluation->swept_dimension = NO_SWEEP;
    return evaluate(program, query, evaluation, false) ||
           evaluate(program, query, evaluation, true);
}

// ---- Sweeps

// An offset agrees with the kernel's only in the low 64 bits. Since the kernel's is inside its
// object, the two are the same if this one is not huge either.
static bool is_exact(const struct drift *drift, uint64_t group_count)
{
    const wide_int most = (wide_int)1 << 60;
    return drift->slope >= 0 && (wide_int)drift->slope * group_count < most &&
           drift->rest.low > -most && drift->rest.high < most;
}

void footprint_sweep(const struct weft_footprint_program *program, const struct weft_launch *launch,
                     unsigned dimension, struct footprint_sweep *arguments, uint32_t count,
                     void *workspace)
{
    uint64_t groups = launch->group_count[dimension];
    assert(groups > 1);
    struct evaluation *evaluation = workspace;
    struct footprint_query query = {.launch = launch};
    evaluation->swept_dimension = dimension;
    evaluate(program, &query, evaluation, false);
    memset(arguments, 0, count * sizeof *arguments);
    for (uint64_t i = 0; i < program->count; i++) {
        const struct weft_step *step = &program->steps[i];
        struct drift *drift = &evaluation->values[i].drift;
        if (step->kind == WEFT_STEP_CHECKED_ACCESS ||
            (step->kind == WEFT_STEP_BUFFER_ACCESS && is_reached(drift) &&
             !is_exact(drift, groups)))
            *drift = (struct drift){0, object_of(&query, step), {0, groups - 1}};
        if (step->kind == WEFT_STEP_BUFFER_ACCESS && drift->slope > arguments[step->detail].slope)
            arguments[step->detail].slope = drift->slope;
    }
    for (uint64_t i = 0; i < program->count; i++) {
        const struct weft_step *step = &program->steps[i];
        const struct drift *drift = &evaluation->values[i].drift;
        if ((step->kind != WEFT_STEP_BUFFER_ACCESS && step->kind != WEFT_STEP_CHECKED_ACCESS) ||
            !is_reached(drift))
            continue;
        struct footprint_sweep *sweep = &arguments[step->detail];
        add_bytes(&sweep->rest, step->bits, drift_against(drift, sweep->slope));
    }
}
