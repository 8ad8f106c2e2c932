// An address as a constant plus a sum of scaled values.
//
// This looks through the widening of 32-bit indices, so it is exact only in the low 32 bits. That
// is enough to tell the distance between two accesses to one buffer of under 4 GiB.
#pragma once

#include "compiler/ir/cfg.h"

enum { LINEAR_MAX_TERMS = 12 };

struct linear {
    int64_t constant;
    unsigned count;
    struct ir_term terms[LINEAR_MAX_TERMS];
};

// Returns false when it has too many terms.
bool linear_of(LLVMValueRef value, struct linear *linear);
bool linear_same_terms(const struct linear *left, const struct linear *right);

// What each iteration of a simplified loop adds to a value. False unless that is a constant.
bool linear_step(const struct cfg *cfg, const struct cfg_loop *loop, LLVMValueRef value,
                 int64_t *step);

// A loop that leaves only from its latch, adds an invariant to its counter, and repeats while
// counter + increment + bias < bound. The bias is known only for a constant increment.
struct linear_count {
    LLVMValueRef counter, increment, bound;
    int64_t step; // the increment if it is a positive constant, else 0
    int64_t bias;
    bool is_signed;
};
// False unless the increment is a constant.
bool linear_count(const struct cfg *cfg, const struct cfg_loop *loop, struct linear_count *count);
bool linear_count_any_step(const struct cfg *cfg, const struct cfg_loop *loop,
                           struct linear_count *count);
