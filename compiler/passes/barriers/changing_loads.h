// Loads that may give the work-items of a group different values, though they have one address.
// A tile makes such a load once, but the group's tiles make it at different times.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/kernel/kernel.h"

// Needs a kernel with its memory placed and each barrier at the start of a block. Returns a set.
struct map changing_loads_find(const struct kernel *kernel, const struct cfg *cfg);
