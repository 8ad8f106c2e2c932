// From the sizes that an application gives to the shape of a launch.
#pragma once

#include "icd/error.h"
#include "icd/kernel.h"

struct range {
    cl_uint work_dim;
    const size_t *global_offset; // may be NULL
    const size_t *global_size;   // NULL for an empty range
    const size_t *local_size;    // NULL lets the driver choose
};

// Checks `range`, and fills the sizes, counts and offsets of `shape`.
cl_int range_resolve(const struct range *range, const struct weft_kernel_info *kernel,
                     uint32_t worker_count, struct weft_launch *shape);
