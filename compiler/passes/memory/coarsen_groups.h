// Groups that are one work-item wide, as for a vertical blur, walk down columns of memory. A *gang*
// of such groups runs as one wide group instead, with their local memory interleaved.
#pragma once

#include "compiler/kernel/kernel.h"

// Sets kernel->coarsening.
void coarsen_groups(struct kernel *kernel);
