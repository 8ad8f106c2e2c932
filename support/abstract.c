#include "support/abstract.h"

#include <string.h>

#define MAX_VARIABLE ((wide_int)1 << 64)

static const struct form zero;

static wide_int lesser(wide_int left, wide_int right)
{
    return left < right ? left : right;
}

static wide_int greater(wide_int left, wide_int right)
{
    return left > right ? left : right;
}

static bool contains(struct interval outer, struct interval inner)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

struct interval abstract_type_range(unsigned bits, bool is_signed)
{
    wide_int count = (wide_int)1 << bits, low = is_signed ? -count / 2 : 0;
    return (struct interval){low, low + count - 1};
}

struct form abstract_any(struct abstract *state, unsigned bits)
{
    return system_add_variable(&state->system, abstract_type_range(bits, true));
}

// An empty range comes from constraints that contradict each other, so any value will do.
struct form abstract_within(struct abstract *state, struct interval range, unsigned bits)
{
    if (range.low < -MAX_VARIABLE || range.low > MAX_VARIABLE || range.high > MAX_VARIABLE)
        return abstract_any(state, bits);
    return range.low >= range.high ? form_of_constant(range.low)
                                   : system_add_variable(&state->system, range);
}

struct form abstract_near(struct abstract *state, const struct form *base, struct interval distance,
                          struct interval range, unsigned bits)
{
    struct interval exact = {-MAX_VARIABLE, MAX_VARIABLE};
    if (!contains(exact, distance) || !contains(exact, range) || range.low >= range.high)
        return abstract_within(state, range, bits);
    struct form result = abstract_within(state, distance, bits), excess;
    if (!form_combine(&result, &result, 1, base))
        return abstract_within(state, range, bits);
    if (form_combine(&excess, &(struct form){.constant = -range.high}, 1, &result))
        system_assume(&state->system, &excess, false);
    if (form_combine(&excess, &(struct form){.constant = range.low}, -1, &result))
        system_assume(&state->system, &excess, false);
    return result;
}

static bool limit_trips(struct abstract *state, const struct form *value, struct interval allowed)
{
    int64_t scale = form_scale_of(value, state->trips);
    if (!scale)
        return false;
    struct interval *trips = &state->system.variables[state->trips];
    wide_int most = trips->high;
    trips->high = 0;
    struct interval first = system_range(&state->system, value);
    wide_int room =
        scale > 0 ? (allowed.high - first.high) / scale : (allowed.low - first.low) / scale;
    bool starts_inside = contains(allowed, first);
    trips->high = starts_inside ? lesser(most, room) : most;
    // The constraints that bounded the first trip may involve the trips, so this is proved afresh.
    return starts_inside && contains(allowed, system_range(&state->system, value));
}

// Adds the multiple of 2^bits that makes the form the true value, if that is the same throughout.
static bool find_true_value(struct abstract *state, struct form *value, unsigned bits,
                            bool is_signed)
{
    struct interval type = abstract_type_range(bits, is_signed);
    if (contains(type, system_box(&state->system, value)))
        return true;
    struct interval range = system_range(&state->system, value);
    wide_int wraps = (range.low - type.low) >> bits;
    if (wraps != (range.high - type.low) >> bits)
        return limit_trips(state, value, type);
    struct form period = form_of_constant((wide_int)1 << bits);
    return form_combine(value, value, -wraps, &period);
}

struct form abstract_extend(struct abstract *state, const struct form *value, unsigned bits,
                            bool is_signed)
{
    struct form result = *value;
    if (find_true_value(state, &result, bits, is_signed))
        return result;
    return system_add_variable(&state->system, abstract_type_range(bits, is_signed));
}

// Takes the swept variable out of a form, and returns its scale.
static int64_t take_swept(const struct abstract *state, struct form *form)
{
    int64_t scale = form_scale_of(form, state->swept);
    return form_combine(form, form, -scale, &(struct form){0, {1}, {state->swept}, 1}) ? scale : 0;
}

static struct form combine(struct abstract *state, const struct form *left, wide_int scale,
                           const struct form *right, unsigned bits)
{
    struct form sum;
    if (form_combine(&sum, left, scale, right))
        return sum;
    if (scale != 1 && scale != -1)
        return abstract_any(state, bits);
    struct form own = *left, other = *right;
    wide_int slope = take_swept(state, &own) + scale * take_swept(state, &other);
    struct interval first = system_range(&state->system, &own);
    struct interval second = system_range(&state->system, &other);
    sum = abstract_within(state,
                          scale > 0
                              ? (struct interval){first.low + second.low, first.high + second.high}
                              : (struct interval){first.low - second.high, first.high - second.low},
                          bits);
    return form_combine(&sum, &sum, slope, &(struct form){0, {1}, {state->swept}, 1})
               ? sum
               : abstract_any(state, bits);
}

static struct form multiply_ranges(struct abstract *state, struct interval left,
                                   struct interval right, unsigned bits)
{
    wide_int corners[4];
    for (unsigned i = 0; i < 4; i++)
        if (__builtin_mul_overflow(i & 1 ? left.high : left.low, i & 2 ? right.high : right.low,
                                   &corners[i]))
            return abstract_any(state, bits);
    return abstract_within(
        state,
        (struct interval){
            lesser(lesser(corners[0], corners[1]), lesser(corners[2], corners[3])),
            greater(greater(corners[0], corners[1]), greater(corners[2], corners[3]))},
        bits);
}

static struct form multiply(struct abstract *state, const struct form *left,
                            const struct form *right, unsigned bits)
{
    if (!left->count || !right->count)
        return combine(state, &zero, left->count ? right->constant : left->constant,
                       left->count ? left : right, bits);
    return multiply_ranges(state, system_range(&state->system, left),
                           system_range(&state->system, right), bits);
}

// A shift by more than the width has no defined value.
static struct interval powers_of_two(const struct abstract *state, const struct form *count,
                                     unsigned bits)
{
    struct interval range = system_range(&state->system, count);
    if (range.low > range.high || !contains((struct interval){0, bits - 1}, range))
        return (struct interval){0, 0};
    return (struct interval){(wide_int)1 << range.low, (wide_int)1 << range.high};
}

struct division {
    struct form quotient, remainder;
};

// The same dividend and divisor give the same variables, so that y * w + x is the index again.
static bool find_division(const struct system *system, const struct form *dividend,
                          wide_int divisor, struct division *found)
{
    for (uint32_t i = 0; i < system->constraint_count; i++) {
        const struct form *known = &system->constraints[i].form;
        uint32_t count = dividend->count;
        if (!system->constraints[i].is_equality || known->count != count + 2 ||
            known->constant != dividend->constant || known->scales[count] != -divisor ||
            known->scales[count + 1] != -1 ||
            !contains((struct interval){0, divisor - 1},
                      system->variables[known->variables[count + 1]]) ||
            memcmp(known->variables, dividend->variables, count * sizeof *known->variables) != 0 ||
            memcmp(known->scales, dividend->scales, count * sizeof *known->scales) != 0)
            continue;
        found->quotient = (struct form){0, {1}, {known->variables[count]}, 1};
        found->remainder = (struct form){0, {1}, {known->variables[count + 1]}, 1};
        return true;
    }
    return false;
}

// Rounds down, so the remainder is never negative.
static struct division divide(struct abstract *state, const struct form *dividend, wide_int divisor,
                              unsigned bits)
{
    struct division result = {*dividend, zero};
    if (divisor == 1 || find_division(&state->system, dividend, divisor, &result))
        return result;
    struct interval range = system_range(&state->system, dividend);
    range = (struct interval){wide_floor(range.low, divisor), wide_floor(range.high, divisor)};
    bool is_exact = contains((struct interval){-MAX_VARIABLE, MAX_VARIABLE}, range);
    result.quotient = abstract_within(state, range, bits);
    struct form rest;
    is_exact = is_exact && form_combine(&rest, dividend, -divisor, &result.quotient);
    if (is_exact && !result.quotient.count) {
        result.remainder = rest;
        return result;
    }
    result.remainder = system_add_variable(&state->system, (struct interval){0, divisor - 1});
    if (is_exact && form_combine(&rest, &rest, -1, &result.remainder))
        system_assume(&state->system, &rest, true);
    return result;
}

// Rounds towards zero, as C does, or else down.
static struct form quotient(struct abstract *state, const struct form *dividend,
                            struct interval divisor, bool rounds_down, unsigned bits)
{
    if (divisor.low < 1 || divisor.low > divisor.high)
        return abstract_any(state, bits);
    struct interval range = system_range(&state->system, dividend);
    if (divisor.low == divisor.high && (rounds_down || range.low >= 0))
        return divide(state, dividend, divisor.low, bits).quotient;
    return abstract_within(
        state,
        (struct interval){wide_floor(range.low, range.low < 0 ? divisor.low : divisor.high),
                          range.high / (range.high < 0 ? divisor.high : divisor.low)},
        bits);
}

static struct form remainder_of(struct abstract *state, const struct form *dividend,
                                const struct form *divisor, unsigned bits)
{
    struct interval by = system_range(&state->system, divisor);
    struct interval range = system_range(&state->system, dividend);
    if (by.low < 1 || by.low > by.high)
        return abstract_any(state, bits);
    if (by.low == by.high && range.low >= 0)
        return divide(state, dividend, by.low, bits).remainder;
    return abstract_within(state,
                           (struct interval){greater(lesser(range.low, 0), 1 - by.high),
                                             lesser(greater(range.high, 0), by.high - 1)},
                           bits);
}

static bool is_power_of_two(wide_int number)
{
    return number > 0 && !(number & (number - 1));
}

static struct form mask(struct abstract *state, const struct form *left, const struct form *right,
                        unsigned bits)
{
    if (right->count && !left->count)
        return mask(state, right, left, bits);
    wide_int all = ((wide_int)1 << bits) - 1, kept = right->constant & all;
    if (!right->count && !left->count)
        return form_of_constant(left->constant & kept);
    if (!right->count && is_power_of_two(kept + 1))
        return kept == all ? *left : divide(state, left, kept + 1, bits).remainder;
    if (!right->count && is_power_of_two(all - kept + 1)) {
        struct division parts = divide(state, left, all - kept + 1, bits);
        return combine(state, &zero, all - kept + 1, &parts.quotient, bits);
    }
    struct interval result = {0, all};
    for (unsigned side = 0; side < 2; side++) {
        struct interval range = system_range(&state->system, side ? right : left);
        result.high = range.low >= 0 ? lesser(result.high, range.high) : result.high;
    }
    return abstract_within(state, result, bits);
}

// For `or` and `xor`, which set no bit above the highest of their operands, and add no carry.
static struct form mix(struct abstract *state, const struct form *left, const struct form *right,
                       unsigned bits)
{
    struct interval first = system_range(&state->system, left);
    struct interval second = system_range(&state->system, right);
    wide_int highest = greater(first.high, second.high), ones = 0;
    if (first.low < 0 || second.low < 0 || highest >= MAX_VARIABLE)
        return abstract_any(state, bits);
    while (ones < highest)
        ones = 2 * ones + 1;
    return abstract_within(state, (struct interval){0, lesser(ones, first.high + second.high)},
                           bits);
}

// `sign` is 1 for the minimum, and -1 for the maximum.
static struct form extreme(struct abstract *state, const struct form *left,
                           const struct form *right, int sign, unsigned bits)
{
    if (state->swept != ABSTRACT_NO_SWEEP && !left->count && right->count)
        return extreme(state, right, left, sign, bits);
    struct form gap;
    bool has_gap = form_combine(&gap, left, -1, right);
    struct interval lead = has_gap ? system_range(&state->system, &gap) : (struct interval){0};
    if (has_gap && (lead.high <= 0 || lead.low >= 0))
        return (lead.high <= 0) == (sign > 0) ? *left : *right;
    struct interval first = system_range(&state->system, left);
    struct interval second = system_range(&state->system, right);
    wide_int (*pick)(wide_int, wide_int) = sign > 0 ? lesser : greater;
    struct interval range = {pick(first.low, second.low), pick(first.high, second.high)};
    if (state->swept != ABSTRACT_NO_SWEEP && has_gap)
        return abstract_near(
            state, left, (struct interval){pick(-lead.high, 0), pick(-lead.low, 0)}, range, bits);
    struct form result = abstract_within(state, range, bits);
    for (unsigned side = 0; side < 2; side++) {
        const struct form *operand = side ? right : left;
        if (operand->count &&
            form_combine(&gap, sign > 0 ? &result : operand, -1, sign > 0 ? operand : &result))
            system_assume(&state->system, &gap, false);
    }
    return result;
}

struct form abstract_binary(struct abstract *state, enum weft_step_kind kind,
                            const struct form *left, const struct form *right, unsigned bits)
{
    switch (kind) {
    case WEFT_STEP_ADD:
    case WEFT_STEP_SUBTRACT:
        return combine(state, left, kind == WEFT_STEP_ADD ? 1 : -1, right, bits);
    case WEFT_STEP_MULTIPLY:
        return multiply(state, left, right, bits);
    case WEFT_STEP_SHIFT_LEFT: {
        struct interval factor = powers_of_two(state, right, bits);
        if (!factor.low)
            return abstract_any(state, bits);
        return factor.low == factor.high
                   ? combine(state, &zero, factor.low, left, bits)
                   : multiply_ranges(state, system_range(&state->system, left), factor, bits);
    }
    case WEFT_STEP_AND:
        return mask(state, left, right, bits);
    case WEFT_STEP_XOR:
        return mix(state, left, right, bits);
    case WEFT_STEP_SHIFT_RIGHT:
        return quotient(state, left, powers_of_two(state, right, bits), true, bits);
    case WEFT_STEP_QUOTIENT:
        return quotient(state, left, system_range(&state->system, right), false, bits);
    case WEFT_STEP_REMAINDER:
        return remainder_of(state, left, right, bits);
    default:
        return extreme(state, left, right, kind == WEFT_STEP_MINIMUM ? 1 : -1, bits);
    }
}

// left + gap <= right
static void assume_order(struct abstract *state, const struct form *left, int gap,
                         const struct form *right)
{
    struct form excess;
    if (!form_combine(&excess, left, -1, right))
        return;
    excess.constant += gap;
    system_assume(&state->system, &excess, false);
}

// Values that differ have forms that differ, however they wrap.
static void assume_unequal(struct abstract *state, const struct form *left,
                           const struct form *right)
{
    struct form gap;
    if (!form_combine(&gap, left, -1, right))
        return;
    int64_t scale = form_scale_of(&gap, state->trips);
    limit_trips(state, &gap,
                scale > 0 ? (struct interval){-MAX_VARIABLE, 0}
                          : (struct interval){0, MAX_VARIABLE});
    struct interval range = system_range(&state->system, &gap);
    if (range.high <= 0)
        assume_order(state, left, 1, right);
    else if (range.low >= 0)
        assume_order(state, right, 1, left);
}

// A known remainder bounds its quotient more closely: if 4 divides i + 1, then i is at least 3.
static void tighten_quotients(struct abstract *state, uint32_t remainder)
{
    struct system *system = &state->system;
    for (uint32_t i = 0, count = system->constraint_count; i < count; i++) {
        const struct form *known = &system->constraints[i].form;
        if (!system->constraints[i].is_equality || known->count < 3 ||
            known->variables[known->count - 1] != remainder)
            continue;
        struct form quotient = {0, {1}, {known->variables[known->count - 2]}, 1};
        struct interval range = system_range(system, &quotient);
        assume_order(state, &(struct form){.constant = range.low}, 0, &quotient);
        assume_order(state, &quotient, 0, &(struct form){.constant = range.high});
    }
}

static void assume_equal(struct abstract *state, const struct form *left, const struct form *right,
                         unsigned bits)
{
    struct form gap;
    wide_int most = ((wide_int)1 << bits) - 1;
    if (!form_combine(&gap, left, -1, right) ||
        !contains((struct interval){-most, most}, system_range(&state->system, &gap)))
        return;
    system_assume(&state->system, &gap, true);
    if (gap.count == 1 && state->system.is_thorough)
        tighten_quotients(state, gap.variables[0]);
}

void abstract_assume(struct abstract *state, enum weft_relation relation, const struct form *left,
                     const struct form *right, unsigned bits)
{
    if (relation == WEFT_EQUAL || relation == WEFT_UNEQUAL) {
        if (relation == WEFT_EQUAL)
            assume_equal(state, left, right, bits);
        else
            assume_unequal(state, left, right);
        return;
    }
    bool is_signed = relation == WEFT_SIGNED_BELOW || relation == WEFT_SIGNED_AT_MOST;
    struct form low = *left, high = *right;
    if (!find_true_value(state, &high, bits, is_signed))
        return;
    if (!find_true_value(state, &low, bits, is_signed)) {
        // `(uint)(x - 1) < n` also says that x - 1 is not negative, if no negative one is so small.
        struct interval range = system_range(&state->system, &low);
        wide_int period = (wide_int)1 << bits;
        if (is_signed || range.high >= period ||
            range.low + period <= system_highest(&state->system, &high))
            return;
        assume_order(state, &zero, 0, &low);
    }
    assume_order(state, &low, relation == WEFT_SIGNED_BELOW || relation == WEFT_UNSIGNED_BELOW,
                 &high);
}
