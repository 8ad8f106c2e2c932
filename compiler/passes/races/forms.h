// Integers and addresses as sums of *variables*: a work-item's ids, and how often its loops have
// repeated. The coefficients are the same throughout a launch, and are computed as the kernel
// starts. A form gives only the low 32 bits, which is why no wrapping or widening matters to it.
#pragma once

#include "compiler/ir/cfg.h"
#include "compiler/kernel/kernel.h"

enum {
    FORM_LOCAL_ID = 0, // these three have one for each dimension
    FORM_GLOBAL_ID = 3,
    FORM_GROUP_ID = 6,
    FORM_TRIP = 9, // and this one for each depth of loops
    FORM_VARIABLE_COUNT = FORM_TRIP + 3,
};

struct form {
    LLVMValueRef constant, scales[FORM_VARIABLE_COUNT]; // i32. A scale that is 0 is NULL
    LLVMValueRef root;                                  // the pointer that it is added to, or NULL
    const struct cfg_loop *loops[FORM_VARIABLE_COUNT];  // of the trips
};

struct forms {
    const struct kernel *kernel;
    const struct cfg *cfg;
    struct map known, invariants;
};

// These build where the builder is, which must be at the start of the item function.

// NULL when it has none.
const struct form *forms_of(struct forms *forms, LLVMValueRef value);
// One more than each variable's largest value where the instruction runs, as an i64, or NULL for a
// trip that has no known limit. That of a global id counts from the launch's offset.
void forms_build_limits(struct forms *forms, LLVMValueRef instruction, const struct form *form,
                        LLVMValueRef limits[FORM_VARIABLE_COUNT]);

// An i64, for an enum primitive_item_query. It may be built anywhere in the item function.
LLVMValueRef forms_build_query(int query);
