// Chooses the accesses that need no check, because the footprint keeps them inside their objects.
//
// Some are inside in every launch. For the rest the code only *claims* so: it exports their
// footprint, and the driver runs it where that fits. Which to claim is learnt from the launch that
// asks for the code, so that an access which really strays, or which cannot be proved, gets its
// check at once.
#pragma once

#include "compiler/passes/checks/objects.h"

// Needs an item function in loop-simplify form with no unreachable block, and those of its accesses
// that are not plainly inside. Marks the claimed ones, and exports WEFT_FOOTPRINT_SYMBOL.
void claims_make(struct objects *objects, const struct list *accesses);
