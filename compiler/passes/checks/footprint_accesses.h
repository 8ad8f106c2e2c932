// Describes where some of the item function's accesses go, each under the guards that lead to it.
#pragma once

#include "compiler/passes/checks/accesses.h"
#include "compiler/passes/checks/footprint_values.h"
#include "compiler/passes/checks/objects.h"

// The steps of one access, for each object that it may be in. There are none if there was no room.
struct access_steps {
    unsigned first, end;
};

// Whether every object that the access may be in is known.
bool describe_can_reach(struct objects *objects, const struct memory_access *access);

// Fills in an entry of `steps` for each access, and returns the describer with its program.
struct describer *describe_accesses(struct objects *objects, const struct cfg *cfg,
                                    const struct list *accesses, struct access_steps *steps);
