// Affine forms over integer variables, and bounds on them under a system of inequalities. The
// bounds are always sound, and seldom loose for the systems that guards and loops give.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The variables are within 2^65, the scales within 2^48 and the constants within 2^100, so no sum
// of a form's terms overflows this.
typedef __int128 wide_int;

struct interval {
    wide_int low, high;
};

enum { FORM_MAX_TERMS = 8, SYSTEM_MAX_CONSTRAINTS = 48 };

// A constant plus multiples of variables. Those are in ascending order, and no scale is zero.
struct form {
    wide_int constant;
    int64_t scales[FORM_MAX_TERMS];
    uint32_t variables[FORM_MAX_TERMS];
    uint32_t count;
};

// form <= 0, or form == 0.
struct constraint {
    struct form form;
    bool is_equality;
};

struct system {
    struct interval *variables; // the caller makes room for all
    uint32_t variable_count, constraint_count;
    bool is_contradictory; // so no work-item gets here
    bool is_thorough; // bounds are also sought through quotients and remainders, which is slower
    struct constraint constraints[SYSTEM_MAX_CONSTRAINTS];
};

static inline struct form form_of_constant(wide_int constant)
{
    return (struct form){.constant = constant};
}

// sum = left + scale * right. Returns false, and leaves `sum` alone, if that is no form.
bool form_combine(struct form *sum, const struct form *left, wide_int scale,
                  const struct form *right);
int64_t form_scale_of(const struct form *form, uint32_t variable);

// Rounds towards minus infinity. The divisor is positive.
wide_int wide_floor(wide_int dividend, wide_int divisor);

struct form system_add_variable(struct system *system, struct interval range);

// A constraint for which there is no room is left out, which only loosens bounds.
void system_assume(struct system *system, const struct form *form, bool is_equality);

// From the variables' own ranges alone, which is quick.
struct interval system_box(const struct system *system, const struct form *form);
wide_int system_highest(const struct system *system, const struct form *form);
struct interval system_range(const struct system *system, const struct form *form);
