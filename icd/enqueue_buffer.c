// Reads, writes, copies and fills of buffers. A plain range is a box of one row.
#include "backend/commands/copy.h"
#include "icd/mem.h"

// One end of a transfer, as the application describes it.
struct side {
    cl_mem mem; // NULL for the host's memory
    const void *host;
    const size_t *origin;
    size_t row_pitch;
    size_t slice_pitch;
};

static bool add_product(size_t *sum, size_t left, size_t right)
{
    size_t product;
    return !__builtin_mul_overflow(left, right, &product) &&
           !__builtin_add_overflow(*sum, product, sum);
}

static cl_int check_pitches(const struct side *side, const size_t region[3], struct span *span)
{
    size_t least_slice = 0;
    span->row_pitch = side->row_pitch ? side->row_pitch : region[0];
    if (span->row_pitch < region[0] || !add_product(&least_slice, region[1], span->row_pitch))
        return icd_error(CL_INVALID_VALUE, "row pitch %zu does not suit %zu rows of %zu bytes",
                         span->row_pitch, region[1], region[0]);
    span->slice_pitch = side->slice_pitch ? side->slice_pitch : least_slice;
    if (span->slice_pitch < least_slice || span->slice_pitch % span->row_pitch)
        return icd_error(CL_INVALID_VALUE,
                         "slice pitch %zu is below %zu or is no multiple of the row pitch",
                         span->slice_pitch, least_slice);
    return CL_SUCCESS;
}

static cl_int locate_box(const struct side *side, const size_t *region, struct command_use *use)
{
    if (!side->origin || !region || !region[0] || !region[1] || !region[2])
        return icd_error(CL_INVALID_VALUE,
                         "an origin or the region is NULL, or the region is empty");
    struct span span = {.size = {region[0], region[1], region[2]}};
    cl_int code = check_pitches(side, region, &span);
    if (code != CL_SUCCESS)
        return code;
    size_t offset = side->origin[0];
    size_t extent = region[0];
    if (!add_product(&offset, side->origin[1], span.row_pitch) ||
        !add_product(&offset, side->origin[2], span.slice_pitch) ||
        !add_product(&extent, region[1] - 1, span.row_pitch) ||
        !add_product(&extent, region[2] - 1, span.slice_pitch))
        return icd_error(CL_INVALID_VALUE, "the origin and the region overflow a size_t");
    code = side->mem ? mem_check_range(side->mem, offset, extent) : CL_SUCCESS;
    if (code != CL_SUCCESS)
        return code;
    span.address = (side->mem ? side->mem->address : (char *)side->host) + offset;
    *use = side->mem ? mem_use(side->mem, span) : mem_host_use(span);
    return CL_SUCCESS;
}

static cl_int locate_range(cl_mem mem, size_t offset, size_t size, struct command_use *use)
{
    cl_int code = mem_check_range(mem, offset, size);
    if (code == CL_SUCCESS)
        *use = mem_use(mem, span_linear(mem->address + offset, size));
    return code;
}

static cl_int check_call(const struct enqueue *enqueue, cl_mem buffer)
{
    cl_int code = enqueue_check(enqueue);
    return code != CL_SUCCESS ? code : mem_check_buffer(buffer, enqueue->queue->context);
}

static cl_int check_host_call(const struct enqueue *enqueue, cl_mem buffer, const void *pointer,
                              unsigned access)
{
    cl_int code = check_call(enqueue, buffer);
    if (code == CL_SUCCESS && !pointer)
        return icd_error(CL_INVALID_VALUE, "ptr is NULL");
    return code != CL_SUCCESS ? code : mem_check_host_access(buffer, access);
}

static cl_int submit_host_transfer(const struct enqueue *enqueue, const struct command_use *buffer,
                                   const struct command_use *host, unsigned access)
{
    return enqueue_submit(enqueue, access == WEFT_ACCESS_READ
                                       ? copy_create("read", *host, *buffer)
                                       : copy_create("write", *buffer, *host));
}

static cl_int enqueue_host_range(const struct enqueue *enqueue, cl_mem buffer, size_t offset,
                                 struct span host, unsigned access)
{
    struct command_use buffer_use;
    struct command_use host_use = mem_host_use(host);
    cl_int code = check_host_call(enqueue, buffer, host.address, access);
    if (code == CL_SUCCESS)
        code = locate_range(buffer, offset, host.size[0], &buffer_use);
    return code != CL_SUCCESS ? code
                              : submit_host_transfer(enqueue, &buffer_use, &host_use, access);
}

static cl_int enqueue_host_box(const struct enqueue *enqueue, const struct side *buffer,
                               const struct side *host, const size_t *region, unsigned access)
{
    struct command_use buffer_use;
    struct command_use host_use;
    cl_int code = check_host_call(enqueue, buffer->mem, host->host, access);
    if (code == CL_SUCCESS)
        code = locate_box(buffer, region, &buffer_use);
    if (code == CL_SUCCESS)
        code = locate_box(host, region, &host_use);
    return code != CL_SUCCESS ? code
                              : submit_host_transfer(enqueue, &buffer_use, &host_use, access);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_READ_BUFFER, num_events_in_wait_list, wait_list, event, blocking};
    return enqueue_host_range(&enqueue, buffer, offset, span_linear(ptr, size), WEFT_ACCESS_READ);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_WRITE_BUFFER, num_events_in_wait_list, wait_list, event, blocking};
    return enqueue_host_range(&enqueue, buffer, offset, span_linear(ptr, size), WEFT_ACCESS_WRITE);
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *buffer_origin, const size_t *host_origin,
                               const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_READ_BUFFER_RECT, num_events_in_wait_list, wait_list, event, blocking};
    struct side source = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct side target = {NULL, ptr, host_origin, host_row_pitch, host_slice_pitch};
    return enqueue_host_box(&enqueue, &source, &target, region, WEFT_ACCESS_READ);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *buffer_origin, const size_t *host_origin,
                                const size_t *region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr,
                                cl_uint num_events_in_wait_list, const cl_event *wait_list,
                                cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_WRITE_BUFFER_RECT, num_events_in_wait_list, wait_list, event, blocking};
    struct side target = {buffer, NULL, buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct side source = {NULL, ptr, host_origin, host_row_pitch, host_slice_pitch};
    return enqueue_host_box(&enqueue, &target, &source, region, WEFT_ACCESS_WRITE);
}

static cl_int submit_copy(const struct enqueue *enqueue, const struct command_use *target,
                          const struct command_use *source)
{
    if (target->allocation == source->allocation && span_overlaps(&target->span, &source->span))
        return icd_error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return enqueue_submit(enqueue, copy_create("copy", *target, *source));
}

static cl_int check_copy_call(const struct enqueue *enqueue, cl_mem source, cl_mem target)
{
    cl_int code = check_call(enqueue, source);
    return code != CL_SUCCESS ? code : mem_check_buffer(target, source->context);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer,
                           size_t src_offset, size_t dst_offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *wait_list,
                           cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_COPY_BUFFER, num_events_in_wait_list, wait_list, event, false};
    struct command_use source;
    struct command_use target;
    cl_int code = check_copy_call(&enqueue, src_buffer, dst_buffer);
    if (code == CL_SUCCESS)
        code = locate_range(src_buffer, src_offset, size, &source);
    if (code == CL_SUCCESS)
        code = locate_range(dst_buffer, dst_offset, size, &target);
    return code != CL_SUCCESS ? code : submit_copy(&enqueue, &target, &source);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin,
                               const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                               size_t dst_row_pitch, size_t dst_slice_pitch,
                               cl_uint num_events_in_wait_list, const cl_event *wait_list,
                               cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_COPY_BUFFER_RECT, num_events_in_wait_list, wait_list, event, false};
    struct side from = {src_buffer, NULL, src_origin, src_row_pitch, src_slice_pitch};
    struct side to = {dst_buffer, NULL, dst_origin, dst_row_pitch, dst_slice_pitch};
    struct command_use source;
    struct command_use target;
    cl_int code = check_copy_call(&enqueue, src_buffer, dst_buffer);
    if (code == CL_SUCCESS)
        code = locate_box(&from, region, &source);
    if (code == CL_SUCCESS)
        code = locate_box(&to, region, &target);
    if (code != CL_SUCCESS)
        return code;
    if (src_buffer == dst_buffer && source.span.row_pitch != target.span.row_pitch &&
        source.span.slice_pitch != target.span.slice_pitch)
        return icd_error(CL_INVALID_VALUE, "both pitches differ in a copy within one buffer");
    return submit_copy(&enqueue, &target, &source);
}

cl_int mem_check_pattern(const void *pattern, size_t pattern_size, size_t start, size_t size)
{
    if (!pattern || !pattern_size || pattern_size > COPY_MAX_PATTERN ||
        (pattern_size & (pattern_size - 1)))
        return icd_error(CL_INVALID_VALUE,
                         "pattern is NULL, or its size %zu is not a power of two up to %d",
                         pattern_size, COPY_MAX_PATTERN);
    if ((start | size) & (pattern_size - 1))
        return icd_error(CL_INVALID_VALUE,
                         "the start or the size is not a multiple of pattern_size");
    return CL_SUCCESS;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size,
                           cl_uint num_events_in_wait_list, const cl_event *wait_list,
                           cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_FILL_BUFFER, num_events_in_wait_list, wait_list, event, false};
    struct command_use target;
    cl_int code = check_call(&enqueue, buffer);
    if (code == CL_SUCCESS)
        code = mem_check_pattern(pattern, pattern_size, offset, size);
    if (code == CL_SUCCESS)
        code = locate_range(buffer, offset, size, &target);
    return code != CL_SUCCESS
               ? code
               : enqueue_submit(&enqueue, copy_create_fill(target, pattern, pattern_size));
}

cl_int mem_check_migration(cl_mem_migration_flags flags)
{
    if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST |
                                          CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return icd_error(CL_INVALID_VALUE, "migration flags 0x%lx has unknown bits", flags);
    return CL_SUCCESS;
}

// The host and every device share one memory, so nothing moves.
cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint num_mem_objects,
                                  const cl_mem *objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event *wait_list,
                                  cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, num_events_in_wait_list, wait_list, event, false};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS && (!num_mem_objects || !objects))
        return icd_error(CL_INVALID_VALUE, "the list of memory objects is empty");
    for (cl_uint i = 0; code == CL_SUCCESS && i < num_mem_objects; i++)
        code = mem_check_object(objects[i], queue->context);
    if (code == CL_SUCCESS)
        code = mem_check_migration(flags);
    return code != CL_SUCCESS ? code
                              : enqueue_submit(&enqueue, command_create_empty("migration", 0));
}
