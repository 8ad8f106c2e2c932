// Groups that are one work-item wide, as for a vertical blur, walk down columns of memory. A *gang*
// of such groups runs as one wide group instead, with their local memory interleaved.
#pragma once

#include "compiler/passes/item.h"

// Sets kernel->gang_size.
void gangs_form(struct item_kernel *kernel);
