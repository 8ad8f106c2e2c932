// An image is a memory object whose pixels lie in rows, as the host sees them. So a map copies
// nothing, and an image can share the bytes of a buffer or of the application.
#pragma once

#include "icd/image_format.h"
#include "icd/mem.h"

struct image {
    struct _cl_mem mem;
    cl_image_format format;
    struct weft_image_argument layout;
};

static inline bool image_is(cl_mem mem)
{
    return icd_is(mem, ICD_MEM) && image_is_type(mem->type);
}

static inline const struct image *image_of(cl_mem mem)
{
    return (const struct image *)mem;
}

// Whether it is 3D or an array, and so has a slice pitch.
static inline bool image_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

// Its pixels, without the padding between rows.
struct span image_span(cl_mem mem);

// Whether it can be a kernel's argument of this type, such as "image2d_t".
bool image_suits(cl_mem mem, const char *type_name);
