// The uniformity analysis, which finds the shapes of a function.
#pragma once

#include "compiler/analysis/shapes.h"

// The function must be in canonical form.
struct shapes *uniformity_analyse(const struct kernel *kernel, const struct cfg *cfg,
                                  struct tile tile, enum shape_scope scope);

// Tells what is uniform in a whole group from what is not. A load from a uniform address counts as
// uniform unless it is in the set `changing_loads`.
struct shapes *uniformity_of_group(const struct kernel *kernel, const struct cfg *cfg,
                                   struct map changing_loads);

// The step of a header phi whose only change is to add values that are the same in every lane, as
// the chain of instructions from its next value back to it. Empty for any other phi.
struct list uniformity_steps(const struct shapes *shapes, LLVMValueRef phi);
