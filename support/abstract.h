// A kernel's integer operations, on forms that stand for all the values that they may have. Each
// result agrees with the kernel's in the low `bits`. Where no form is exact, it is a new variable.
#pragma once

#include "compiler/abi/footprint.h"
#include "support/inequalities.h"

// The most that one operation adds.
enum { ABSTRACT_NEW_VARIABLES = 3 };

#define ABSTRACT_NO_TRIPS UINT32_MAX
#define ABSTRACT_NO_SWEEP UINT32_MAX

struct abstract {
    struct system system;
    // The trips of the loop that is being bounded. A proof that holds for only the first n of them
    // may lower their range, since the bound is then accepted only if it is below n.
    uint32_t trips;
    // The group id against which accesses are being measured. A clamp or a choice then keeps its
    // tie to that, where it would otherwise become a variable of its own.
    uint32_t swept;
};

struct interval abstract_type_range(unsigned bits, bool is_signed);
struct form abstract_any(struct abstract *state, unsigned bits);
// Of a range that may be too large for a variable.
struct form abstract_within(struct abstract *state, struct interval range, unsigned bits);

// `base` plus any number in `distance`, which is known to lie in `range`.
struct form abstract_near(struct abstract *state, const struct form *base, struct interval distance,
                          struct interval range, unsigned bits);

// The true value, as a signed or an unsigned number.
struct form abstract_extend(struct abstract *state, const struct form *value, unsigned bits,
                            bool is_signed);

// For the steps from WEFT_STEP_ADD to WEFT_STEP_MAXIMUM.
struct form abstract_binary(struct abstract *state, enum weft_step_kind kind,
                            const struct form *left, const struct form *right, unsigned bits);

void abstract_assume(struct abstract *state, enum weft_relation relation, const struct form *left,
                     const struct form *right, unsigned bits);
