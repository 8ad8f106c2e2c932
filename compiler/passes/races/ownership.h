// Proofs that each work-item keeps to bytes of its own, as in `out[y * width + x]`.
#pragma once

#include "compiler/passes/races/actions.h"
#include "compiler/passes/races/forms.h"

// Builds a truth value, which is the same throughout a launch: that no two work-items touch the
// same byte in these accesses to one object. For local memory that is said of those in a group.
// NULL where it can never be told.
LLVMValueRef ownership_build_proof(struct forms *forms, enum weft_race_space space,
                                   const struct list *accesses);
