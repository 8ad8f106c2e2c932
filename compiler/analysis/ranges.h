// Facts about the numbers that an index can hold. They are true of work-items that a branch has
// switched off too, so they rest on no poison flag.
#pragma once

#include "compiler/analysis/shapes.h"

// As signed numbers.
struct range {
    int64_t low, high;
};
struct range range_of(const struct shapes *shapes, LLVMValueRef value);

// How many low bits are zero in the first lane of each part.
unsigned range_alignment_bits(const struct shapes *shapes, LLVMValueRef value);

// Whether the value never wraps between lanes, as a signed or an unsigned number.
bool range_cannot_wrap(const struct shapes *shapes, LLVMValueRef value, bool is_signed);
