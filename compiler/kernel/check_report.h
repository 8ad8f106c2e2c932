// What a failed check tells the driver.
#pragma once

#include "compiler/kernel/check_calls.h"

// Work-items whose indices are evenly spaced: rows of `length`, each along `dimension`.
struct bounds_sweep {
    unsigned length, lanes, rows;
    unsigned dimension, row_dimension;
    int64_t lane_stride, column_stride, row_stride;
};
#define BOUNDS_ONE_ITEM ((struct bounds_sweep){1, 1, 1, 0, 1, 0, 0, 0})

// Fails the command, unless the size is unknown, for the first work-item of the sweep that is
// outside. `values` and `parameters` are those of the sweep's first work-item.
void bounds_build_report(const struct kernel *kernel, const struct bounds_check *check,
                         const struct bounds_values *values, const LLVMValueRef *parameters,
                         struct bounds_sweep sweep);

// Fails the command unless all the work-items of the group left the region at the same place.
void bounds_build_barrier_test(const struct kernel *kernel, const struct region *region,
                               const LLVMValueRef *parameters);
