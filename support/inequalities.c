#include "support/inequalities.h"

#define MAX_SCALE ((wide_int)1 << 48)
#define MAX_CONSTANT ((wide_int)1 << 100)

// Each round uses one constraint. A loop nest needs about one for each level and dimension.
enum { MAX_ROUNDS = 8, MAX_SUBSTITUTIONS = 2 };

static bool add_product(wide_int *sum, wide_int left, wide_int right, wide_int limit)
{
    wide_int product;
    if (left == (int64_t)left && right == (int64_t)right)
        product = (wide_int)(int64_t)left * (int64_t)right; // one instruction
    else if (__builtin_mul_overflow(left, right, &product))
        return false;
    return !__builtin_add_overflow(*sum, product, sum) && *sum > -limit && *sum < limit;
}

bool form_combine(struct form *sum, const struct form *left, wide_int scale,
                  const struct form *right)
{
    struct form result = {.constant = left->constant};
    if (!add_product(&result.constant, scale, right->constant, MAX_CONSTANT))
        return false;
    for (uint32_t i = 0, j = 0; i < left->count || j < right->count;) {
        uint32_t own = i < left->count ? left->variables[i] : UINT32_MAX;
        uint32_t other = j < right->count ? right->variables[j] : UINT32_MAX;
        wide_int total = own <= other ? left->scales[i++] : 0;
        if (other <= own && !add_product(&total, scale, right->scales[j++], MAX_SCALE))
            return false;
        if (!total)
            continue;
        if (result.count == FORM_MAX_TERMS)
            return false;
        result.variables[result.count] = own < other ? own : other;
        result.scales[result.count++] = (int64_t)total;
    }
    *sum = result;
    return true;
}

int64_t form_scale_of(const struct form *form, uint32_t variable)
{
    for (uint32_t i = 0; i < form->count; i++)
        if (form->variables[i] == variable)
            return form->scales[i];
    return 0;
}

wide_int wide_floor(wide_int dividend, wide_int divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

struct form system_add_variable(struct system *system, struct interval range)
{
    system->variables[system->variable_count] = range;
    return (struct form){.scales = {1}, .variables = {system->variable_count++}, .count = 1};
}

struct interval system_box(const struct system *system, const struct form *form)
{
    struct interval box = {form->constant, form->constant};
    for (uint32_t i = 0; i < form->count; i++) {
        const struct interval *range = &system->variables[form->variables[i]];
        int64_t scale = form->scales[i];
        box.low += scale * (scale > 0 ? range->low : range->high);
        box.high += scale * (scale > 0 ? range->high : range->low);
    }
    return box;
}

static int64_t common_divisor(int64_t left, int64_t right)
{
    return right ? common_divisor(right, left % right) : left < 0 ? -left : left;
}

// form / divisor is at least as large as the form that is asked about.
struct bound {
    struct form form;
    int64_t divisor;
    wide_int highest;
};

// Taking a positive multiple of something that is at most zero from a form can only raise it. That
// helps where it cancels a variable: under i - n + 1 <= 0, 4 * i is at most 4 * n - 4.
static bool cancel(const struct bound *bound, const struct constraint *constraint, uint32_t term,
                   struct bound *next)
{
    int64_t own = form_scale_of(&bound->form, constraint->form.variables[term]);
    int64_t other = constraint->form.scales[term];
    if (!own || ((own < 0) != (other < 0) && !constraint->is_equality))
        return false;
    int64_t common =
        other == 1 || other == -1 ? other : common_divisor(own, other) * (other < 0 ? -1 : 1);
    int64_t factor = other / common;
    next->form = bound->form;
    return !__builtin_mul_overflow(bound->divisor, factor, &next->divisor) &&
           (factor == 1 || form_combine(&next->form, &(struct form){0}, factor, &bound->form)) &&
           form_combine(&next->form, &next->form, -own / common, &constraint->form);
}

static bool try_constraint(const struct system *system, const struct bound *current,
                           const struct constraint *constraint, struct bound *best)
{
    bool is_better = false;
    for (uint32_t i = 0; i < constraint->form.count; i++) {
        struct bound next;
        if (!cancel(current, constraint, i, &next))
            continue;
        next.highest = system_box(system, &next.form).high;
        if (next.divisor > 1)
            next.highest = wide_floor(next.highest, next.divisor);
        // A tie is progress if it leaves older variables, which other constraints may bound.
        bool is_older =
            next.form.count && best->form.count &&
            next.form.variables[next.form.count - 1] < best->form.variables[best->form.count - 1];
        if (next.highest < best->highest || (next.highest == best->highest && is_older)) {
            *best = next;
            is_better = true;
        }
    }
    return is_better;
}

static wide_int descend(const struct system *system, struct bound best)
{
    bool is_better = system->constraint_count;
    for (unsigned round = 0; is_better && best.form.count && round < MAX_ROUNDS; round++) {
        struct bound current = best;
        is_better = false;
        for (uint32_t i = 0; i < system->constraint_count; i++)
            is_better |= try_constraint(system, &current, &system->constraints[i], &best);
    }
    return best.highest;
}

// A guard on `i / n` or `i % n` bounds `i` only once that is written as `n * quotient + remainder`,
// which by itself gains nothing. So each equality from `first` on is tried, `depth` in a row.
static wide_int substitute(const struct system *system, const struct bound *bound, uint32_t first,
                           unsigned depth)
{
    wide_int highest = descend(system, *bound);
    for (uint32_t i = first; depth && i < system->constraint_count; i++) {
        const struct constraint *constraint = &system->constraints[i];
        struct bound next;
        if (!constraint->is_equality || !cancel(bound, constraint, 0, &next))
            continue;
        next.highest = wide_floor(system_box(system, &next.form).high, next.divisor);
        wide_int found = substitute(system, &next, i + 1, depth - 1);
        highest = found < highest ? found : highest;
    }
    return highest;
}

wide_int system_highest(const struct system *system, const struct form *form)
{
    return substitute(system, &(struct bound){*form, 1, system_box(system, form).high}, 0,
                      system->is_thorough ? MAX_SUBSTITUTIONS : 0);
}

static wide_int lowest(const struct system *system, const struct form *form)
{
    struct form negated = *form;
    negated.constant = -negated.constant;
    for (uint32_t i = 0; i < negated.count; i++)
        negated.scales[i] = -negated.scales[i];
    return -system_highest(system, &negated);
}

struct interval system_range(const struct system *system, const struct form *form)
{
    return (struct interval){lowest(system, form), system_highest(system, form)};
}

// The variables are integers, so 4 * i < 10 means i <= 2.
static void divide_out(struct form *form)
{
    int64_t divisor = 0;
    for (uint32_t i = 0; i < form->count && divisor != 1; i++)
        divisor = common_divisor(form->scales[i], divisor);
    if (divisor < 2)
        return;
    for (uint32_t i = 0; i < form->count; i++)
        form->scales[i] /= divisor;
    form->constant = -wide_floor(-form->constant, divisor);
}

void system_assume(struct system *system, const struct form *form, bool is_equality)
{
    struct interval box = system_box(system, form);
    if (box.high <= 0 && (!is_equality || box.low >= 0))
        return;
    system->is_contradictory |= lowest(system, form) > 0 || (is_equality && box.high < 0);
    if (!form->count || system->constraint_count == SYSTEM_MAX_CONSTRAINTS)
        return;
    struct constraint *constraint = &system->constraints[system->constraint_count++];
    *constraint = (struct constraint){*form, is_equality};
    if (!is_equality)
        divide_out(&constraint->form);
}
