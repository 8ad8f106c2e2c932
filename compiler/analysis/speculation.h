// Operations that are piecewise linear: comparisons, clamps, divisions and masks of an index.
//
// Within one tile they nearly always stay in one linear segment. Where alignment does not prove
// that, a full tile checks it before it runs, and elsewhere the stride is only marked as likely.
#pragma once

#include "compiler/analysis/shapes.h"

// Fills in shapes->indices.
void speculation_find_indices(struct shapes *shapes);

// Improves the shape of an integer instruction, and records the speculation if it takes one.
void speculation_refine(struct shapes *shapes, LLVMValueRef instruction, struct shape *shape);

// Whether this is the test of a counted loop whose first and last values are far from wrapping, so
// that every value in between is. Speculates that where ranges do not prove it.
bool speculation_count_is_moderate(struct shapes *shapes, const struct cfg_block *block,
                                   LLVMValueRef comparison);
// Such values are below this in magnitude.
int64_t speculation_moderate_limit(LLVMValueRef value);

// Whether the value is a signed clamp that is checked to leave its index as it is, unwrapped.
bool speculation_is_signed_clamp(const struct shapes *shapes, LLVMValueRef value);
