// Which accesses may race at all. A *suspect* may meet a write, or is a write that may meet another
// access, unless both are atomic. In local memory the two must also lie between the same barriers.
#pragma once

#include "compiler/passes/races/actions.h"

// Takes the actions of all the kernel's functions. Maps each suspect to a truth value that is built
// at the start of the item function: whether this launch has no proof that clears it.
struct map suspects_find(const struct kernel *kernel, const struct list *actions);
