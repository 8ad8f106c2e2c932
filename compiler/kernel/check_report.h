// What a failed check tells the driver.
#pragma once

#include "compiler/kernel/check_calls.h"

// Calls the member of struct weft_hooks at this offset.
void bounds_call_hook(size_t offset, LLVMValueRef *arguments, unsigned count);

// A pointer to a new struct weft_site, which the driver may write.
LLVMValueRef bounds_describe_site(const struct bounds_site *site);

// Work-items whose indices are evenly spaced: rows of `length`, each along `dimension`.
struct bounds_items {
    unsigned length, lanes, rows;
    unsigned dimension, row_dimension;
    int64_t lane_stride, column_stride, row_stride;
};
#define BOUNDS_ONE_ITEM ((struct bounds_items){1, 1, 1, 0, 1, 0, 0, 0})

// Fails the command for the first of the work-items that is outside. `values` and `parameters` are
// those of the first of them all. A function that stays a call has no parameters to give.
void bounds_build_report(const struct kernel *kernel, const struct bounds_check *check,
                         const struct bounds_values *values, const LLVMValueRef *parameters,
                         struct bounds_items items);

// Fails the command unless all the work-items of the group left the region at the same place. A
// variant that checks only tells the driver.
void bounds_build_barrier_test(const struct kernel *kernel, const struct region *region,
                               const LLVMValueRef *parameters);
