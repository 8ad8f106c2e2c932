// Signed arithmetic wraps, so `a[row + k]` must add in 32 bits and extend the sum in every
// iteration, and for every row of a tile. But if `k` is not negative, a sum that wraps is negative.
// So where the access is claimed to be inside an object that starts at `a`, the sum does not wrap.
//
//     for (int k = 0; k < n; k++) sum += a[row + k];
//     // becomes
//     for (int k = 0; k < n; k++) sum += a[(long)row + (long)k];
#pragma once

#include "compiler/kernel/kernel.h"

// For the item function's struct memory_access, once its claims are made.
void wide_indices_split(const struct kernel *kernel, const struct list *accesses);
