// An estimate of the cycles that one work-item takes. It only has to rank the ways to run a region.
#pragma once

#include "compiler/analysis/shapes.h"

double region_cost_of_tile(const struct shapes *shapes);

// As plain scalar code. `shapes` is any vector analysis, which tells what the CPU can predict.
double region_cost_of_scalar(const struct shapes *shapes);

// The instructions that a tile needs, roughly.
unsigned region_cost_code_size(const struct shapes *shapes);

// Whether a loop only counts and sums along arrays, so that LLVM can vectorise it in scalar code.
bool cost_loop_fills_vectors(const struct cfg *cfg, const struct cfg_loop *loop);
