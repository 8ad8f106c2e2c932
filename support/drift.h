// How a value moves with the swept group id of an abstract state: it is `slope` times that id, plus
// a number in `rest`.
#pragma once

#include "support/abstract.h"

struct drift {
    int64_t slope;
    struct interval rest;
    struct interval ids; // under the assumptions where it was measured
};

// With the slope that suits the form. Where that is made of a quotient and a remainder, as in
// `i / w * w + i % w`, it is the dividend's.
struct drift drift_of(const struct abstract *state, const struct form *form);

// The rest that goes with another slope.
struct interval drift_against(const struct drift *drift, int64_t slope);
