// Reads, writes, copies, fills and maps of images. Each is a box of bytes, as for a buffer.
#include "backend/commands/copy.h"
#include "icd/image.h"

#include <string.h>

static cl_int check_image(cl_mem image, cl_context context)
{
    if (icd_is(image, ICD_MEM) && !image_is(image))
        return icd_error(CL_INVALID_MEM_OBJECT, "%p is a buffer, not an image", (void *)image);
    return mem_check_object(image, context);
}

// The span's sizes follow the region's, so the layers of a 1D array are its rows.
static cl_int locate(cl_mem image, const size_t *origin, const size_t *region,
                     struct command_use *use)
{
    if (!origin || !region)
        return icd_error(CL_INVALID_VALUE, "an origin or the region is NULL");
    const struct weft_image_argument *layout = &image_of(image)->layout;
    size_t pixel = image_format_pixel_size(layout->format);
    size_t sizes[] = {(size_t)layout->width, (size_t)layout->height, (size_t)layout->depth};
    size_t pitches[] = {pixel, layout->row_pitch, layout->slice_pitch};
    if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
        sizes[1] = sizes[2];
        sizes[2] = 1;
        pitches[1] = layout->slice_pitch;
        pitches[2] = layout->size;
    }
    char *address = layout->address;
    for (int i = 0; i < 3; i++) {
        if (!region[i] || origin[i] >= sizes[i] || region[i] > sizes[i] - origin[i])
            return icd_error(CL_INVALID_VALUE,
                             "origin[%d] is %zu and region[%d] is %zu, where the image has %zu", i,
                             origin[i], i, region[i], sizes[i]);
        address += origin[i] * pitches[i];
    }
    struct span span = {address, {region[0] * pixel, region[1], region[2]}, pitches[1], pitches[2]};
    *use = mem_use(image, span);
    return CL_SUCCESS;
}

// A span of the same sizes, with no padding.
static struct span packed_like(const struct span *span, const void *address)
{
    struct span packed = *span;
    packed.address = (char *)address;
    packed.row_pitch = span->size[0];
    packed.slice_pitch = span->size[0] * span->size[1];
    return packed;
}

// ---- To and from the host

struct host_side {
    const void *pointer;
    size_t row_pitch;
    size_t slice_pitch;
    unsigned access; // what the host does to the image
};

// Takes a packed span, and gives it the host's pitches.
static cl_int pad_for_host(cl_mem image, const struct host_side *host, struct span *span)
{
    if (!host->pointer)
        return icd_error(CL_INVALID_VALUE, "ptr is NULL");
    if (host->slice_pitch && !image_has_slices(image->type))
        return icd_error(CL_INVALID_VALUE, "the slice pitch must be 0 for a 1D or 2D image");
    bool rows_are_layers = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    size_t row_pitch = host->row_pitch ? host->row_pitch : span->size[0];
    size_t slice_pitch = host->slice_pitch;
    if (rows_are_layers && slice_pitch >= row_pitch && row_pitch >= span->size[0]) {
        row_pitch = slice_pitch;
        slice_pitch = 0;
    }
    size_t slice, whole;
    bool overflows = __builtin_mul_overflow(row_pitch, span->size[1], &slice);
    span->row_pitch = row_pitch;
    span->slice_pitch = slice_pitch ? slice_pitch : slice;
    if (overflows || row_pitch < span->size[0] || span->slice_pitch < slice ||
        __builtin_mul_overflow(span->slice_pitch, span->size[2], &whole))
        return icd_error(CL_INVALID_VALUE,
                         "row pitch %zu and slice pitch %zu do not suit %zu rows of %zu bytes",
                         host->row_pitch, host->slice_pitch, span->size[1], span->size[0]);
    return CL_SUCCESS;
}

static cl_int enqueue_host_transfer(const struct enqueue *enqueue, cl_mem image,
                                    const size_t *origin, const size_t *region,
                                    const struct host_side *host)
{
    struct command_use pixels;
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = check_image(image, enqueue->queue->context);
    if (code == CL_SUCCESS)
        code = mem_check_host_access(image, host->access);
    if (code == CL_SUCCESS)
        code = locate(image, origin, region, &pixels);
    if (code != CL_SUCCESS)
        return code;
    struct command_use bytes = mem_host_use(packed_like(&pixels.span, host->pointer));
    code = pad_for_host(image, host, &bytes.span);
    if (code != CL_SUCCESS)
        return code;
    return enqueue_submit(enqueue, host->access == WEFT_ACCESS_READ
                                       ? copy_create("read", bytes, pixels)
                                       : copy_create("write", pixels, bytes));
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                          const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_READ_IMAGE, num_events_in_wait_list, wait_list, event, blocking};
    struct host_side host = {ptr, row_pitch, slice_pitch, WEFT_ACCESS_READ};
    return enqueue_host_transfer(&enqueue, image, origin, region, &host);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *wait_list,
                           cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_WRITE_IMAGE, num_events_in_wait_list, wait_list, event, blocking};
    struct host_side host = {ptr, input_row_pitch, input_slice_pitch, WEFT_ACCESS_WRITE};
    return enqueue_host_transfer(&enqueue, image, origin, region, &host);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *image_row_pitch,
                        size_t *image_slice_pitch, cl_uint num_events_in_wait_list,
                        const cl_event *wait_list, cl_event *event, cl_int *errcode_ret)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MAP_IMAGE, num_events_in_wait_list, wait_list, event, blocking};
    struct command_use pixels;
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = check_image(image, queue->context);
    if (code == CL_SUCCESS)
        code = locate(image, origin, region, &pixels);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    bool has_slices = image_has_slices(image->type);
    if (!image_row_pitch || (has_slices && !image_slice_pitch))
        return icd_null(errcode_ret,
                        icd_error(CL_INVALID_VALUE, "image_%s_pitch is NULL, and is needed",
                                  image_row_pitch ? "slice" : "row"));
    *image_row_pitch = image_of(image)->layout.row_pitch;
    if (image_slice_pitch)
        *image_slice_pitch = has_slices ? image_of(image)->layout.slice_pitch : 0;
    return icd_return(errcode_ret, mem_enqueue_map(&enqueue, image, pixels.span, flags),
                      pixels.span.address);
}

// ---- Copies and fills

// One end of a copy: a place in an image, or in a buffer. At most one end is a buffer.
struct image_end {
    cl_mem mem;
    bool is_buffer;
    const size_t *origin; // in an image
    size_t offset;        // in a buffer
};

static cl_int check_end(const struct image_end *end, cl_context context)
{
    return end->is_buffer ? mem_check_buffer(end->mem, context) : check_image(end->mem, context);
}

static cl_int locate_mixed(const struct image_end *image, const struct image_end *buffer,
                           const size_t *region, struct command_use *pixels,
                           struct command_use *bytes)
{
    if (image->mem->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && image->mem->parent == buffer->mem)
        return icd_error(CL_INVALID_MEM_OBJECT, "the image was made from this very buffer");
    cl_int code = locate(image->mem, image->origin, region, pixels);
    if (code == CL_SUCCESS)
        code = mem_check_range(buffer->mem, buffer->offset,
                               pixels->span.size[0] * span_row_count(&pixels->span));
    if (code == CL_SUCCESS)
        *bytes =
            mem_use(buffer->mem, packed_like(&pixels->span, buffer->mem->address + buffer->offset));
    return code;
}

static cl_int locate_ends(const struct image_end *target, const struct image_end *source,
                          const size_t *region, struct command_use *to, struct command_use *from)
{
    if (target->is_buffer)
        return locate_mixed(source, target, region, from, to);
    if (source->is_buffer)
        return locate_mixed(target, source, region, to, from);
    if (memcmp(&image_of(target->mem)->format, &image_of(source->mem)->format,
               sizeof(cl_image_format)) != 0)
        return icd_error(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    cl_int code = locate(source->mem, source->origin, region, from);
    return code != CL_SUCCESS ? code : locate(target->mem, target->origin, region, to);
}

static cl_int enqueue_copy(const struct enqueue *enqueue, struct image_end target,
                           struct image_end source, const size_t *region)
{
    struct command_use to, from;
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = check_end(&source, enqueue->queue->context);
    if (code == CL_SUCCESS)
        code = check_end(&target, enqueue->queue->context);
    if (code == CL_SUCCESS)
        code = locate_ends(&target, &source, region, &to, &from);
    if (code != CL_SUCCESS)
        return code;
    if (to.allocation == from.allocation && span_overlaps(&to.span, &from.span))
        return icd_error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return enqueue_submit(enqueue, copy_create("copy", to, from));
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *wait_list,
                          cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_COPY_IMAGE, num_events_in_wait_list, wait_list, event, false};
    return enqueue_copy(&enqueue, (struct image_end){dst_image, .origin = dst_origin},
                        (struct image_end){src_image, .origin = src_origin}, region);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem src_image, cl_mem dst_buffer,
                                  const size_t *src_origin, const size_t *region, size_t dst_offset,
                                  cl_uint num_events_in_wait_list, const cl_event *wait_list,
                                  cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, num_events_in_wait_list, wait_list, event, false};
    return enqueue_copy(&enqueue, (struct image_end){dst_buffer, true, .offset = dst_offset},
                        (struct image_end){src_image, .origin = src_origin}, region);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_image,
                                  size_t src_offset, const size_t *dst_origin, const size_t *region,
                                  cl_uint num_events_in_wait_list, const cl_event *wait_list,
                                  cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, num_events_in_wait_list, wait_list, event, false};
    return enqueue_copy(&enqueue, (struct image_end){dst_image, .origin = dst_origin},
                        (struct image_end){src_buffer, true, .offset = src_offset}, region);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *wait_list,
                          cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_FILL_IMAGE, num_events_in_wait_list, wait_list, event, false};
    struct command_use pixels;
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = check_image(image, queue->context);
    if (code == CL_SUCCESS && !fill_color)
        return icd_error(CL_INVALID_VALUE, "fill_color is NULL");
    if (code == CL_SUCCESS)
        code = locate(image, origin, region, &pixels);
    if (code != CL_SUCCESS)
        return code;
    unsigned format = image_of(image)->layout.format;
    char pixel[IMAGE_LARGEST_PIXEL];
    image_format_encode(format, fill_color, pixel);
    return enqueue_submit(&enqueue,
                          copy_create_fill(pixels, pixel, image_format_pixel_size(format)));
}
