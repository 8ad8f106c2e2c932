// The values that an integer has in the first and the last iteration of a counted loop, built
// before the loop. If it moves evenly and does not wrap, all its others lie between those.
#pragma once

#include "compiler/analysis/induction.h"

struct loop_ends {
    struct induction_scope scope;
    LLVMValueRef repeats; // an i64: one less than the iterations
    LLVMValueRef hold;    // an i1: whether all that has been built is right
};

// Whether the loop's number of iterations can be built.
bool loop_ends_is_counted(const struct cfg *cfg, const struct cfg_loop *loop);
bool loop_ends_moves_evenly(const struct induction_scope *scope, LLVMValueRef value);

// Leaves the builder at the end of the loop's preheader, where it has to stay.
struct loop_ends loop_ends_start(const struct cfg *cfg, const struct cfg_loop *loop);
void loop_ends_build(struct loop_ends *ends, LLVMValueRef value, bool is_signed,
                     LLVMValueRef both[2]);
void loop_ends_require(struct loop_ends *ends, LLVMValueRef condition);
