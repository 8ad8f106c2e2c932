// The *variables* are the work-item's id and the trips of each loop. The search takes the steps
// with a range for each, and halves a range until the access has one address or cannot be the one.
#include "backend/check/witness.h"

#include "backend/code/code_object.h"
#include "support/inequalities.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_TRIPS (1 << 24)
#define LARGEST ((wide_int)1 << 62)

// What a value depends on is a variable that still has a range, or one of these.
enum { SETTLED = -1, UNKNOWN = -2 };
// Variables 0 to 2 are the id, less the offset. The others have the number of their step added.
enum { FIRST_TRIPS = 3 };

// Stands for a WEFT_STEP_XOR that has a `detail`, which the compiler gives to an `or`.
enum { STEP_OR = WEFT_STEP_KIND_COUNT };

// Whether the guards so far hold.
struct guards {
    bool fail;
    int variable;
};

struct value {
    wide_int low, high;
    int variable;         // of several, the one that widens it most
    bool is_empty;        // of an arm, when neither it nor one before it can be taken
    struct guards guards; // of a mark
};

struct search {
    const struct witness_query *query;
    const struct weft_step *steps;
    int64_t budget;
    struct guards guards;
    struct weft_byte_range *ranges; // by variable
    struct value *values;           // by step
};

static const struct value unknown = {-LARGEST, LARGEST, .variable = UNKNOWN};

// ---- Arithmetic. A sum that wraps counts as unknown, so no witness depends on one.

static struct value settled(wide_int number)
{
    return (struct value){number, number, .variable = SETTLED};
}

static struct value within(wide_int low, wide_int high, int variable)
{
    if (variable == UNKNOWN || low > LARGEST || high < -LARGEST)
        return unknown;
    return (struct value){MAX(low, -LARGEST), MIN(high, LARGEST), .variable = variable};
}

static int either(int first, int second)
{
    return first == UNKNOWN || second == UNKNOWN ? UNKNOWN : first == SETTLED ? second : first;
}

static int wider(struct value left, struct value right)
{
    return left.high - left.low >= right.high - right.low ? either(left.variable, right.variable)
                                                          : either(right.variable, left.variable);
}

static struct value product(struct value left, struct value right)
{
    wide_int a = left.low * right.low, b = left.low * right.high;
    wide_int c = left.high * right.low, d = left.high * right.high;
    return within(MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d)), wider(left, right));
}

static struct value extend(struct value value, unsigned bits, bool is_signed)
{
    wide_int period = (wide_int)1 << bits, lowest = is_signed ? -period / 2 : 0;
    if (value.high < 0 && value.low >= -period / 2 && !is_signed)
        return within(value.low + period, value.high + period, value.variable);
    if (value.high < lowest || value.low >= lowest + period)
        return unknown;
    return within(MAX(value.low, lowest), MIN(value.high, lowest + period - 1), value.variable);
}

static struct value divide(struct value left, wide_int divisor, bool wants_remainder)
{
    if (divisor <= 0)
        return unknown;
    if (!wants_remainder)
        return within(left.low / divisor, left.high / divisor, left.variable);
    if (left.low / divisor == left.high / divisor)
        return within(left.low % divisor, left.high % divisor, left.variable);
    return within(left.low < 0 ? 1 - divisor : 0, divisor - 1, left.variable);
}

// With a right side that is settled.
static struct value by_constant(unsigned kind, struct value left, wide_int right)
{
    bool is_settled = left.variable == SETTLED, is_shift = right >= 0 && right < 62;
    switch (kind) {
    case WEFT_STEP_SHIFT_LEFT:
        return is_shift ? product(left, settled((wide_int)1 << right)) : unknown;
    case WEFT_STEP_SHIFT_RIGHT:
        return is_shift ? within(left.low >> right, left.high >> right, left.variable) : unknown;
    case WEFT_STEP_AND:
        if (is_settled)
            return settled(left.low & right);
        if (right >= 0)
            return within(0, right, left.variable);
        return within(left.low - ~right, left.high, left.variable);
    case WEFT_STEP_XOR:
    case STEP_OR:
        if (is_settled)
            return settled(kind == STEP_OR ? left.low | right : left.low ^ right);
        if (right < 0)
            return within(-LARGEST, LARGEST, left.variable);
        return within(left.low - right, left.high + right, left.variable);
    default:
        return divide(left, right, kind == WEFT_STEP_REMAINDER);
    }
}

static struct value binary(unsigned kind, struct value left, struct value right)
{
    int variable = wider(left, right);
    switch (kind) {
    case WEFT_STEP_ADD:
        return within(left.low + right.low, left.high + right.high, variable);
    case WEFT_STEP_SUBTRACT:
        return within(left.low - right.high, left.high - right.low, variable);
    case WEFT_STEP_MULTIPLY:
        return product(left, right);
    case WEFT_STEP_MINIMUM:
        return within(MIN(left.low, right.low), MIN(left.high, right.high), variable);
    case WEFT_STEP_MAXIMUM:
        return within(MAX(left.low, right.low), MAX(left.high, right.high), variable);
    default:
        if (right.variable == SETTLED)
            return by_constant(kind, left, right.low);
        return within(-LARGEST, LARGEST, either(right.variable, left.variable));
    }
}

// ---- Steps

static struct value variable_value(const struct search *search, int variable)
{
    struct weft_byte_range range = search->ranges[variable];
    return within(range.first, range.end - 1, range.end - range.first > 1 ? variable : SETTLED);
}

static struct value input(const void *base, const struct weft_step *step)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)base + step->number, step->bits / 8);
    int64_t number = (int64_t)(word << (64 - step->bits)) >> (64 - step->bits);
    return within(number, number, SETTLED);
}

static struct value id(const struct search *search, unsigned kind, unsigned dimension)
{
    const struct weft_launch *launch = search->query->launch;
    struct value own = variable_value(search, (int)dimension);
    struct value size = settled(launch->local_size[dimension]);
    if (kind == WEFT_STEP_GLOBAL_ID)
        return binary(WEFT_STEP_ADD, own, settled(launch->global_offset[dimension]));
    if (kind != WEFT_STEP_LOCAL_SIZE)
        return divide(own, size.low, kind == WEFT_STEP_LOCAL_ID);
    if (launch->global_size[dimension] % launch->local_size[dimension] == 0)
        return size;
    struct value left = binary(WEFT_STEP_SUBTRACT, settled(launch->global_size[dimension]),
                               product(divide(own, size.low, false), size));
    return binary(WEFT_STEP_MINIMUM, left, size);
}

static void assume(struct guards *guards, const struct weft_step *step, struct value left,
                   struct value right)
{
    bool is_signed = step->detail < WEFT_UNSIGNED_BELOW;
    bool is_order = step->detail != WEFT_EQUAL && step->detail != WEFT_UNEQUAL;
    left = extend(left, step->bits, is_signed && is_order);
    right = extend(right, step->bits, is_signed && is_order);
    int variable = wider(left, right);
    guards->variable = either(guards->variable, variable);
    if (variable == UNKNOWN)
        return;
    if (step->detail == WEFT_UNEQUAL)
        guards->fail |= left.low == right.high && left.high == right.low;
    else if (step->detail == WEFT_EQUAL)
        guards->fail |= left.low > right.high || right.low > left.high;
    else if (step->detail == WEFT_SIGNED_BELOW || step->detail == WEFT_UNSIGNED_BELOW)
        guards->fail |= left.low >= right.high;
    else
        guards->fail |= left.low > right.high;
}

static struct value arm(const struct search *search, uint32_t index)
{
    const struct weft_step *step = &search->steps[index];
    struct value earlier = search->values[step->left], own = search->values[step->right];
    if (step->left == index)
        earlier = (struct value){.variable = UNKNOWN, .is_empty = true};
    if (search->guards.fail)
        return earlier;
    own.is_empty = false;
    own.guards = search->guards;
    if (earlier.is_empty)
        return own;
    // Two arms can be taken, until their guards tell them apart.
    int guard = either(earlier.guards.variable, own.guards.variable);
    struct value both = within(MIN(earlier.low, own.low), MAX(earlier.high, own.high),
                               guard == SETTLED ? UNKNOWN : guard);
    both.guards.variable = both.variable;
    return both;
}

static struct value compute(const struct search *search, uint32_t index)
{
    const struct weft_step *step = &search->steps[index];
    const struct value *values = search->values;
    switch (step->kind) {
    case WEFT_STEP_CONSTANT:
        return within(step->number, step->number, SETTLED);
    case WEFT_STEP_ARGUMENT:
        return input(search->query->launch->arguments, step);
    case WEFT_STEP_LAUNCH_WORD:
        return input(search->query->launch, step);
    case WEFT_STEP_GROUP_ID ... WEFT_STEP_LOCAL_SIZE:
        return id(search, step->kind, step->detail);
    case WEFT_STEP_AS_SIGNED:
    case WEFT_STEP_AS_UNSIGNED:
        return extend(values[step->left], step->bits, step->kind == WEFT_STEP_AS_SIGNED);
    case WEFT_STEP_ADD ... WEFT_STEP_MAXIMUM:
        return binary(step->detail ? STEP_OR : step->kind, values[step->left], values[step->right]);
    case WEFT_STEP_ARM:
        return arm(search, index);
    case WEFT_STEP_CHOICE:
        return values[step->left];
    case WEFT_STEP_STATE:
        return values[step->right];
    default:
        return unknown;
    }
}

static void take_steps(struct search *search, uint32_t first, uint32_t end);

// A trip other than the first is made only if the one before it let the loop repeat.
static struct value start_trips(struct search *search, uint32_t index)
{
    struct value trips = variable_value(search, FIRST_TRIPS + (int)index);
    if (trips.low == 0) {
        search->guards.variable = either(search->guards.variable, trips.variable);
        return trips;
    }
    uint32_t end = index;
    while (search->steps[end].kind != WEFT_STEP_END_TRIPS)
        end++;
    search->values[index] = binary(WEFT_STEP_SUBTRACT, trips, settled(1));
    take_steps(search, index + 1, end);
    return trips;
}

static void take_steps(struct search *search, uint32_t first, uint32_t end)
{
    struct value *values = search->values;
    search->budget -= end - first;
    for (uint32_t i = first; i < end; i++) {
        const struct weft_step *step = &search->steps[i];
        if (step->kind == WEFT_STEP_ASSUME)
            assume(&search->guards, step, values[step->left], values[step->right]);
        else if (step->kind == WEFT_STEP_MARK)
            values[i].guards = search->guards;
        else if (step->kind == WEFT_STEP_FORGET || step->kind == WEFT_STEP_REPEAT)
            search->guards = values[step->left].guards;
        else if (step->kind == WEFT_STEP_END_TRIPS)
            search->guards = values[step->right].guards;
        else
            values[i] = step->kind == WEFT_STEP_TRIPS ? start_trips(search, i) : compute(search, i);
    }
}

// ---- The search

// Leaves the ranges as it found them.
static bool narrow(struct search *search, uint32_t index, struct witness *witness)
{
    if (search->budget <= 0)
        return false;
    search->guards = (struct guards){false, SETTLED};
    take_steps(search, 0, index);
    struct value start = search->values[search->steps[index].left];
    struct value size = search->values[search->steps[index].right];
    int variable = either(either(start.variable, size.variable), search->guards.variable);
    struct weft_byte_range wanted = search->query->bytes;
    wide_int first = MAX(start.low, wanted.first), end = MIN(start.high + size.high, wanted.end);
    if (search->guards.fail || variable == UNKNOWN || first >= end)
        return false;
    if (variable == SETTLED) {
        witness->bytes = (struct weft_byte_range){(int64_t)first, (int64_t)end};
        for (int d = 0; d < 3; d++)
            witness->work_item[d] = (uint64_t)id(search, WEFT_STEP_GLOBAL_ID, d).low;
        return true;
    }
    struct weft_byte_range whole = search->ranges[variable];
    int64_t middle = whole.first + (whole.end - whole.first) / 2;
    search->ranges[variable].end = middle;
    bool is_found = narrow(search, index, witness);
    search->ranges[variable] = (struct weft_byte_range){middle, whole.end};
    is_found = is_found || narrow(search, index, witness);
    search->ranges[variable] = whole;
    return is_found;
}

static bool is_wanted(const struct witness_query *query, const struct weft_step *step,
                      const struct weft_step *caption)
{
    return step->kind == WEFT_STEP_BUFFER_ACCESS && step->detail == query->argument &&
           (step->bits & query->access) && caption && !(caption->detail & WEFT_CAPTION_EITHER) &&
           !(query->is_plain && (caption->detail & WEFT_CAPTION_ATOMIC));
}

static bool try_accesses(struct search *search, uint32_t count, struct witness *witness)
{
    const struct weft_step *caption = NULL;
    bool is_found = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct weft_step *step = &search->steps[i];
        if (step->kind == WEFT_STEP_CONSTANT && step->detail)
            caption = step;
        struct witness own;
        if (!is_wanted(search->query, step, caption) || !narrow(search, i, &own) ||
            (is_found && own.bytes.first >= witness->bytes.first))
            continue;
        own.line = (uint32_t)caption->number;
        own.access = step->bits;
        own.is_atomic = caption->detail & WEFT_CAPTION_ATOMIC;
        *witness = own;
        is_found = true;
    }
    return is_found;
}

bool witness_find(const struct witness_query *query, int64_t *budget, struct witness *witness)
{
    const struct weft_footprint_program *program = code_object_of(query->code)->fit.program;
    if (!program || *budget <= 0)
        return false;
    uint32_t count = (uint32_t)program->count;
    struct search search = {query, program->steps, *budget - count,
                            .ranges = malloc((FIRST_TRIPS + count) * sizeof *search.ranges),
                            .values = calloc(count, sizeof *search.values)};
    for (uint32_t i = 0; search.ranges && i < FIRST_TRIPS + count; i++)
        search.ranges[i] = (struct weft_byte_range){
            0, i < FIRST_TRIPS ? (int64_t)MIN(query->launch->global_size[i], LARGEST) : MOST_TRIPS};
    bool is_found = search.ranges && search.values && try_accesses(&search, count, witness);
    free(search.ranges);
    free(search.values);
    *budget = search.budget;
    return is_found;
}
