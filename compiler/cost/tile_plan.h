// Chooses how a region runs: on which lanes, in what tiles, or as scalar code.
#pragma once

#include "compiler/analysis/shapes.h"

struct tile_plan {
    struct tile tile;
    // Runs whole tiles in which its speculations hold. May be NULL.
    const struct shapes *full;
    // Runs one masked vector wherever `full` cannot. NULL when scalar code does that instead.
    const struct shapes *masked;
    bool has_remainder; // `full` may not cover everything
    double cycles;      // estimated, for each work-item
    const char *reason; // why the code is scalar, if it is
    unsigned rivals;    // a bit for each enum weft_plan that the estimate cannot rule out
};

// `limits` has, for each dimension, how many work-items at the start of a row can have any effect,
// or 0 when that is not known.
struct tile_plan tile_plan_choose(const struct kernel *kernel, const struct cfg *cfg,
                                  const unsigned *limits);

void tile_plan_report(const struct tile_plan *plan, FILE *report);
