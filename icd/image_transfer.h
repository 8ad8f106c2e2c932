// The copies and fills of images that need no host memory. Each checks its arguments and makes a
// command, which is NULL when there is no memory.
#pragma once

#include "icd/mem.h"

// One end of a copy: a place in an image, or in a buffer.
struct image_end {
    cl_mem mem;
    bool is_buffer;
    const size_t *origin; // in an image
    size_t offset;        // in a buffer
};

// At most one end is a buffer.
cl_int image_make_copy(cl_context context, struct image_end target, struct image_end source,
                       const size_t *region, struct command **command);

cl_int image_make_fill(cl_context context, cl_mem image, const void *colour, const size_t *origin,
                       const size_t *region, struct command **command);
