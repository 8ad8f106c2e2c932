// The formats that images may have.
#pragma once

#include "compiler/abi/image.h"
#include "icd/api.h"

#include <stdbool.h>

#define IMAGE_LARGEST_PIXEL 16

static inline bool image_is_type(cl_mem_object_type type)
{
    return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

// Checks that images of this type support the format, and packs it as compiler/abi/image.h says.
cl_int image_format_pack(const cl_image_format *format, cl_mem_object_type type, unsigned *packed);

static inline size_t image_format_pixel_size(unsigned packed)
{
    return (size_t)1 << weft_format_get(packed, WEFT_FORMAT_PIXEL_SHIFT);
}

// Whether an image of format `view` may be made from one of format `original`.
bool image_format_can_view(const cl_image_format *view, const cl_image_format *original);

// Turns a colour, as clEnqueueFillImage takes it, into a pixel.
void image_format_encode(unsigned packed, const void *colour, char pixel[IMAGE_LARGEST_PIXEL]);
