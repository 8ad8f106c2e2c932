// Which accesses may race at all. A *suspect* may meet a write, or is a write that may meet another
// access, unless both are atomic. In local memory the two must also lie between the same barriers.
#pragma once

#include "compiler/passes/races/actions.h"

// The set of the suspects among the actions of all the kernel's functions.
struct map suspects_find(const struct kernel *kernel, const struct list *actions);
