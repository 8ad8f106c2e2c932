// How values change from one iteration of a simplified loop to the next.
#pragma once

#include "compiler/analysis/affine.h"
#include "compiler/ir/cfg.h"

// Rules under which all that the loop does not change is one term, or a factor.
struct induction_scope {
    const struct cfg *cfg;
    const struct cfg_loop *loop;
};
struct affine_rules induction_rules(const struct induction_scope *scope,
                                    enum affine_wrapping wrapping);

// Whether each iteration adds the same amount to a value. If so, `step` is its low 32 bits' form.
bool induction_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                    struct affine *step);
bool induction_constant_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                             int64_t *step);

// The invariant that each iteration adds to a phi of the loop's header, or NULL.
LLVMValueRef induction_increment(const struct cfg *cfg, const struct cfg_loop *loop,
                                 LLVMValueRef phi);

// A loop that leaves only from its latch, adds an invariant to its counter, and repeats while
// counter + increment + bias < bound. The bias is known only for a constant increment.
struct induction_count {
    LLVMValueRef counter, increment, bound;
    int64_t step; // the increment if it is a positive constant, else 0
    int64_t bias;
    bool is_signed;
};
// False unless the increment is a constant.
bool induction_count(const struct cfg *cfg, const struct cfg_loop *loop,
                     struct induction_count *count);
bool induction_count_any_step(const struct cfg *cfg, const struct cfg_loop *loop,
                              struct induction_count *count);
