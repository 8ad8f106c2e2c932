#include "icd/image.h"

#include <limits.h>
#include <string.h>

static const struct image_type {
    const char *name;       // in OpenCL C
    const char *depth_name; // the same, for depth images
    size_t limits[3];       // 0 for an axis that it lacks
} types[] = {
#define AT(type) [(type) - CL_MEM_OBJECT_IMAGE2D]
#define FLAT DEVICE_IMAGE2D_MAX_SIZE
#define SOLID DEVICE_IMAGE3D_MAX_SIZE
#define LAYERS DEVICE_IMAGE_MAX_ARRAY_SIZE
    AT(CL_MEM_OBJECT_IMAGE1D) = {"image1d_t", "", {FLAT}},
    AT(CL_MEM_OBJECT_IMAGE1D_BUFFER) = {"image1d_buffer_t", "", {DEVICE_IMAGE_MAX_BUFFER_SIZE}},
    AT(CL_MEM_OBJECT_IMAGE1D_ARRAY) = {"image1d_array_t", "", {FLAT, 0, LAYERS}},
    AT(CL_MEM_OBJECT_IMAGE2D) = {"image2d_t", "image2d_depth_t", {FLAT, FLAT}},
    AT(CL_MEM_OBJECT_IMAGE2D_ARRAY) = {"image2d_array_t",
                                       "image2d_array_depth_t",
                                       {FLAT, FLAT, LAYERS}},
    AT(CL_MEM_OBJECT_IMAGE3D) = {"image3d_t", "", {SOLID, SOLID, SOLID}},
};

static const struct image_type *type_of(cl_mem_object_type type)
{
    return &types[type - CL_MEM_OBJECT_IMAGE2D];
}

bool image_suits(cl_mem mem, const char *type_name)
{
    const struct image_type *type = type_of(mem->type);
    bool holds_depths = image_of(mem)->format.image_channel_order == CL_DEPTH;
    return !strcmp(type_name, type->name) || (holds_depths && !strcmp(type_name, type->depth_name));
}

struct span image_span(cl_mem mem)
{
    const struct weft_image_argument *layout = &image_of(mem)->layout;
    size_t row = (size_t)layout->width * image_format_pixel_size(layout->format);
    return (struct span){layout->address,
                         {row, (size_t)layout->height, (size_t)layout->depth},
                         layout->row_pitch,
                         layout->slice_pitch};
}

// ---- Creation

struct request {
    cl_context context;
    const cl_mem_properties *properties;
    cl_mem_flags flags;
    const cl_image_format *format;
    const cl_image_desc *description;
    void *host_pointer;
    cl_int bad_pitch; // the calls from before OpenCL 1.2 have their own code
};

static cl_int check_description(const struct request *request)
{
    const cl_image_desc *description = request->description;
    if (!description)
        return icd_error(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is NULL");
    cl_mem_object_type type = description->image_type;
    cl_mem parent = description->mem_object;
    if (!image_is_type(type))
        return icd_error(CL_INVALID_IMAGE_DESCRIPTOR, "%#x is no type of image", type);
    if (description->num_mip_levels || description->num_samples)
        return icd_error(CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
    if (!parent && type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return CL_SUCCESS;
    if (!icd_is(parent, ICD_MEM) || parent->context != request->context)
        return icd_error(CL_INVALID_IMAGE_DESCRIPTOR,
                         "mem_object %p is no memory object of this context", (void *)parent);
    bool is_buffer = parent->type == CL_MEM_OBJECT_BUFFER;
    if (type == CL_MEM_OBJECT_IMAGE2D ? !is_buffer && parent->type != type
                                      : !is_buffer || type != CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return icd_error(CL_INVALID_IMAGE_DESCRIPTOR,
                         "an %s cannot be made from a memory object of type %#x",
                         type_of(type)->name, parent->type);
    return CL_SUCCESS;
}

static cl_int settle_flags(struct request *request)
{
    cl_mem parent = request->description->mem_object;
    cl_int code = parent ? mem_inherit_flags(parent, &request->flags)
                         : mem_check_flags(request->flags, request->host_pointer);
    if (code == CL_SUCCESS && parent && request->host_pointer)
        return icd_error(CL_INVALID_HOST_PTR, "host_ptr and mem_object exclude each other");
    request->flags = request->flags ? request->flags : CL_MEM_READ_WRITE;
    return code;
}

static cl_int settle_sizes(const cl_image_desc *description, struct weft_image_argument *layout)
{
    const struct image_type *type = type_of(description->image_type);
    bool is_solid = description->image_type == CL_MEM_OBJECT_IMAGE3D;
    const char *names[] = {"width", "height", is_solid ? "depth" : "array size"};
    size_t given[] = {description->image_width, description->image_height,
                      is_solid ? description->image_depth : description->image_array_size};
    int *sizes[] = {&layout->width, &layout->height, &layout->depth};
    for (int i = 0; i < 3; i++) {
        if (type->limits[i] && (!given[i] || given[i] > type->limits[i]))
            return icd_error(CL_INVALID_IMAGE_SIZE, "an %s's %s must be from 1 to %zu, not %zu",
                             type->name, names[i], type->limits[i], given[i]);
        *sizes[i] = type->limits[i] ? (int)given[i] : 1;
    }
    return CL_SUCCESS;
}

static cl_int settle_pitches(const struct request *request, struct weft_image_argument *layout)
{
    const cl_image_desc *description = request->description;
    cl_mem parent = description->mem_object;
    size_t row_pitch = description->image_row_pitch;
    size_t slice_pitch =
        image_has_slices(description->image_type) ? description->image_slice_pitch : 0;
    if ((row_pitch || slice_pitch) && !request->host_pointer && !parent)
        return icd_error(request->bad_pitch, "an image with no host_ptr must have pitches of 0");
    if (!row_pitch && image_is(parent))
        row_pitch = image_of(parent)->layout.row_pitch;

    size_t pixel = image_format_pixel_size(layout->format);
    size_t row = (size_t)layout->width * pixel;
    size_t slice;
    layout->row_pitch = row_pitch ? row_pitch : row;
    if (layout->row_pitch < row || layout->row_pitch % pixel ||
        __builtin_mul_overflow(layout->row_pitch, layout->height, &slice))
        return icd_error(request->bad_pitch, "row pitch %zu does not suit %d pixels of %zu bytes",
                         row_pitch, layout->width, pixel);
    layout->slice_pitch = slice_pitch ? slice_pitch : slice;
    if (layout->slice_pitch < slice || layout->slice_pitch % layout->row_pitch ||
        __builtin_mul_overflow(layout->slice_pitch, layout->depth, &layout->size))
        return icd_error(request->bad_pitch, "slice pitch %zu does not suit %d rows of %lu bytes",
                         slice_pitch, layout->height, layout->row_pitch);
    layout->format |= weft_format_put(WEFT_FORMAT_IS_HUGE, layout->size > INT_MAX);
    return CL_SUCCESS;
}

static cl_int check_view(const struct request *request, const struct weft_image_argument *layout)
{
    const struct image *parent = image_of(request->description->mem_object);
    if (layout->width != parent->layout.width || layout->height != parent->layout.height ||
        !image_format_can_view(request->format, &parent->format) ||
        layout->row_pitch != parent->layout.row_pitch)
        return icd_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                         "an image made from another must have its sizes, its row pitch, its "
                         "channel type and a compatible channel order");
    return CL_SUCCESS;
}

static cl_int check_storage(const struct request *request, const struct weft_image_argument *layout)
{
    cl_mem parent = request->description->mem_object;
    if (image_is(parent))
        return check_view(request, layout);
    if (parent && layout->size > parent->size)
        return icd_error(CL_INVALID_IMAGE_SIZE, "the image takes %lu bytes, and its buffer has %zu",
                         layout->size, parent->size);
    size_t pixel = image_format_pixel_size(layout->format);
    if (parent && request->description->image_type == CL_MEM_OBJECT_IMAGE2D &&
        (uintptr_t)parent->address % (DEVICE_IMAGE_ALIGNMENT * pixel))
        return icd_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                         "the buffer's address is not aligned for pixels of %zu bytes", pixel);
    if (layout->size > device_max_allocation() && !(request->flags & CL_MEM_USE_HOST_PTR))
        return icd_error(CL_MEM_OBJECT_ALLOCATION_FAILURE,
                         "the image takes %lu bytes, and the limit is %lu", layout->size,
                         device_max_allocation());
    return CL_SUCCESS;
}

static cl_int settle(struct request *request, struct weft_image_argument *layout)
{
    cl_int code = icd_check(request->context, ICD_CONTEXT);
    if (code == CL_SUCCESS && request->properties && request->properties[0])
        return icd_error(CL_INVALID_PROPERTY, "images have no property 0x%lx",
                         request->properties[0]);
    if (code == CL_SUCCESS)
        code = check_description(request);
    if (code == CL_SUCCESS)
        code = settle_flags(request);
    if (code == CL_SUCCESS)
        code =
            image_format_pack(request->format, request->description->image_type, &layout->format);
    if (code == CL_SUCCESS)
        code = settle_sizes(request->description, layout);
    if (code == CL_SUCCESS)
        code = settle_pitches(request, layout);
    return code != CL_SUCCESS ? code : check_storage(request, layout);
}

// Row by row, since the host's memory may end with the last pixel.
static void copy_from_host(cl_mem mem, const char *host)
{
    struct span span = image_span(mem);
    for (size_t i = 0; i < span_row_count(&span); i++) {
        char *row = span_row(&span, i);
        memcpy(row, host + (row - span.address), span.size[0]);
    }
}

static cl_mem create(struct request request, cl_int *errcode_ret)
{
    struct weft_image_argument layout = {0};
    cl_int code = settle(&request, &layout);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    cl_mem parent = request.description->mem_object;
    cl_mem mem = mem_create(request.context, request.description->image_type, request.flags,
                            sizeof(struct image));
    if (!mem)
        return icd_null(errcode_ret, icd_no_memory());
    if (parent)
        mem_share(mem, parent, 0, layout.size);
    else
        code = mem_allocate(mem, layout.size, request.host_pointer);
    if (code != CL_SUCCESS) {
        clReleaseMemObject(mem);
        return icd_null(errcode_ret, code);
    }
    struct image *image = (struct image *)mem;
    image->format = *request.format;
    image->layout = layout;
    image->layout.address = mem->address;
    mem->has_device_address = false;
    mem->properties_size = request.properties ? sizeof *request.properties : 0;
    if (request.host_pointer && (request.flags & CL_MEM_COPY_HOST_PTR))
        copy_from_host(mem, request.host_pointer);
    return icd_return(errcode_ret, CL_SUCCESS, mem);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret)
{
    return create((struct request){context, properties, flags, image_format, image_desc, host_ptr,
                                   CL_INVALID_IMAGE_DESCRIPTOR},
                  errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    return clCreateImageWithProperties(context, NULL, flags, image_format, image_desc, host_ptr,
                                       errcode_ret);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *errcode_ret)
{
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = image_width,
                                 .image_height = image_height,
                                 .image_row_pitch = image_row_pitch};
    return create((struct request){context, NULL, flags, image_format, &description, host_ptr,
                                   CL_INVALID_IMAGE_SIZE},
                  errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
    if (icd_is(context, ICD_CONTEXT) && image_depth == 1)
        return icd_null(errcode_ret,
                        icd_error(CL_INVALID_IMAGE_SIZE, "clCreateImage3D needs a depth over 1"));
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                                 .image_width = image_width,
                                 .image_height = image_height,
                                 .image_depth = image_depth,
                                 .image_row_pitch = image_row_pitch,
                                 .image_slice_pitch = image_slice_pitch};
    return create((struct request){context, NULL, flags, image_format, &description, host_ptr,
                                   CL_INVALID_IMAGE_SIZE},
                  errcode_ret);
}

// ---- Queries

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    if (!image_is(image))
        return icd_error(CL_INVALID_MEM_OBJECT, "%p is not an image", (void *)image);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    const struct weft_image_argument *layout = &image_of(image)->layout;
    bool has_slices = image_has_slices(image->type);
    bool is_solid = image->type == CL_MEM_OBJECT_IMAGE3D;
    switch (param_name) {
    case CL_IMAGE_FORMAT:
        return icd_info_bytes(info, &image_of(image)->format, sizeof(cl_image_format));
    case CL_IMAGE_ELEMENT_SIZE:
        return icd_info_size(info, image_format_pixel_size(layout->format));
    case CL_IMAGE_ROW_PITCH:
        return icd_info_size(info, layout->row_pitch);
    case CL_IMAGE_SLICE_PITCH:
        return icd_info_size(info, has_slices ? layout->slice_pitch : 0);
    case CL_IMAGE_WIDTH:
        return icd_info_size(info, (size_t)layout->width);
    case CL_IMAGE_HEIGHT:
        return icd_info_size(info, type_of(image->type)->limits[1] ? (size_t)layout->height : 0);
    case CL_IMAGE_DEPTH:
        return icd_info_size(info, is_solid ? (size_t)layout->depth : 0);
    case CL_IMAGE_ARRAY_SIZE:
        return icd_info_size(info, has_slices && !is_solid ? (size_t)layout->depth : 0);
    case CL_IMAGE_BUFFER:
        return icd_info_pointer(info, image_is(image->parent) ? NULL : image->parent);
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
        return icd_info_uint(info, 0);
    default:
        return icd_info_unknown("image", param_name);
    }
}
