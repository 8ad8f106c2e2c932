// Describes the variables of a loop, for all its iterations at once.
//
// A counter is its first value plus a multiple of the trips so far, and the loop's tests bound the
// trips. Any other variable gets a range, which is proved by induction. That cannot relate a
// stride that doubles to a count that halves, so such a loop may also be unrolled.
//
//     for (i = id, s = 64; i < n; i += size, s /= 2)
//     // is described as
//     i = id + size * trips;    0 <= trips <= (n - 1) / size + 1;    0 <= s <= 64
#pragma once

#include "compiler/passes/checks/footprint_values.h"

// At the header of a simplified loop, under no assumption from inside it. Returns 0, or an UNROLL
// step that the caller ends after all that the header dominates.
uint16_t describe_loop(struct describer *describer, const struct cfg_loop *loop);
