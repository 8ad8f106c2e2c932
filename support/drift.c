#include "support/drift.h"

#include <sys/param.h>

// Takes multiples of what is zero from a form, which cancel the quotients in it. A division leaves
// `dividend - divisor * quotient - remainder == 0`, and those two are its last variables.
static void undo_divisions(const struct system *system, struct form *form)
{
    for (uint32_t i = system->constraint_count; i-- > 0;) {
        const struct form *zero = &system->constraints[i].form;
        if (!system->constraints[i].is_equality || zero->count < 3)
            continue;
        int64_t scale = form_scale_of(form, zero->variables[zero->count - 2]);
        if (scale % zero->scales[zero->count - 2] == 0)
            form_combine(form, form, -scale / zero->scales[zero->count - 2], zero);
    }
}

// Bounding each variable by itself uses that it is an integer, which shows that the counter of a
// loop with a long step stays 0.
static struct interval range_of(const struct system *system, const struct form *form)
{
    struct interval whole = system_range(system, form), sum = {form->constant, form->constant};
    for (uint32_t i = 0; i < form->count; i++) {
        struct interval range =
            system_range(system, &(struct form){0, {1}, {form->variables[i]}, 1});
        if (range.low > range.high)
            return whole;
        int64_t scale = form->scales[i];
        sum.low += scale * (scale > 0 ? range.low : range.high);
        sum.high += scale * (scale > 0 ? range.high : range.low);
    }
    return (struct interval){MAX(whole.low, sum.low), MIN(whole.high, sum.high)};
}

struct drift drift_of(const struct abstract *state, const struct form *form)
{
    const struct system *system = &state->system;
    struct form id = {0, {1}, {state->swept}, 1}, rest = *form;
    if (!form_scale_of(form, state->swept))
        undo_divisions(system, &rest);
    int64_t slope = form_scale_of(&rest, state->swept);
    if (!slope || !form_combine(&rest, &rest, -slope, &id)) {
        slope = 0;
        rest = *form;
    }
    return (struct drift){slope, range_of(system, &rest), system_range(system, &id)};
}

struct interval drift_against(const struct drift *drift, int64_t slope)
{
    wide_int excess = (wide_int)drift->slope - slope;
    return (struct interval){
        drift->rest.low + excess * (excess > 0 ? drift->ids.low : drift->ids.high),
        drift->rest.high + excess * (excess > 0 ? drift->ids.high : drift->ids.low)};
}
