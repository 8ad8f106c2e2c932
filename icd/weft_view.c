// cl_weft_read_view
#include "icd/mem.h"
#include "icd/weft.h"
#include "memory/ranges.h"

#include <stdlib.h>
#include <string.h>

struct _cl_view_weft {
    struct icd_object object;
    cl_mem buffer; // held, since an application frees its own memory when the buffer goes
    struct span span;
    cl_view_flags_weft flags;
    struct allocation *_Atomic copy;
};

static void destroy(void *handle)
{
    cl_view_weft view = handle;
    if (view->copy)
        counted_release(&view->copy->counted);
    icd_drop(view->buffer);
    free(view);
}

static cl_int check_request(const struct enqueue *enqueue, cl_mem buffer, cl_view_flags_weft flags,
                            size_t offset, size_t size)
{
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = mem_check_buffer(buffer, enqueue->queue->context);
    if (code == CL_SUCCESS && (!size || (flags & ~(cl_view_flags_weft)CL_VIEW_NO_COPY_WEFT)))
        return icd_error(CL_INVALID_VALUE, "size is 0, or flags 0x%lx has unknown bits", flags);
    if (code == CL_SUCCESS)
        code = mem_check_range(buffer, offset, size);
    return code != CL_SUCCESS ? code : mem_check_host_access(buffer, WEFT_ACCESS_READ);
}

static cl_int await_bytes(const struct enqueue *enqueue, cl_mem buffer, struct span span)
{
    struct command_use use = mem_use(buffer, span);
    use.access = WEFT_ACCESS_READ;
    struct command *command = command_create_empty("view", 1);
    if (command)
        command_add_use(command, &use);
    return enqueue_submit(enqueue, command);
}

cl_view_weft clCreateViewWEFT(cl_command_queue queue, cl_mem buffer, cl_view_flags_weft flags,
                              size_t offset, size_t size, cl_uint wait_count,
                              const cl_event *wait_list, cl_int *errcode_ret)
{
    struct enqueue enqueue = {queue, CL_COMMAND_MAP_BUFFER, wait_count, wait_list, NULL, true};
    cl_int code = check_request(&enqueue, buffer, flags, offset, size);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    cl_view_weft view = calloc(1, sizeof *view);
    if (!view)
        return icd_null(errcode_ret, icd_no_memory());
    icd_object_init(&view->object, ICD_VIEW, destroy);
    view->buffer = icd_hold(buffer);
    view->span = span_linear(buffer->address + offset, size);
    view->flags = flags;
    code = await_bytes(&enqueue, buffer, view->span);
    if (code != CL_SUCCESS)
        clReleaseViewWEFT(view);
    return icd_return(errcode_ret, code, view);
}

// A later command may have failed the bytes that the view shares.
static cl_int check_health(cl_view_weft view)
{
    struct allocation *allocation = view->buffer->allocation;
    struct failure *failure = ranges_any(allocation) ? ranges_find(allocation, &view->span) : NULL;
    if (!failure)
        return CL_SUCCESS;
    cl_int code =
        icd_error(CL_OUT_OF_RESOURCES, "the view's bytes failed, because %s", failure->message);
    failure_release(failure);
    return code;
}

const void *clGetViewBytesWEFT(cl_view_weft view, cl_int *errcode_ret)
{
    if (!icd_is(view, ICD_VIEW))
        return icd_null(errcode_ret, icd_invalid(view, ICD_VIEW));
    const struct allocation *copy = view->copy;
    if (copy)
        return icd_return(errcode_ret, CL_SUCCESS, copy->address);
    return icd_return(errcode_ret, check_health(view), view->span.address);
}

static cl_int make_copy(cl_view_weft view)
{
    if (view->flags & CL_VIEW_NO_COPY_WEFT)
        return icd_error(CL_INVALID_OPERATION,
                         "writing needs a copy, which the view's flags forbid");
    cl_int code = check_health(view);
    if (code != CL_SUCCESS)
        return code;
    struct allocation *copy = allocation_create(view->span.size[0], ALLOCATION_POOLED,
                                                view->buffer->context->allocation_owner);
    if (!copy)
        return icd_no_memory();
    memcpy(copy->address, view->span.address, view->span.size[0]);
    struct allocation *none = NULL;
    if (!atomic_compare_exchange_strong(&view->copy, &none, copy))
        counted_release(&copy->counted);
    return CL_SUCCESS;
}

void *clGetViewWritableBytesWEFT(cl_view_weft view, cl_int *errcode_ret)
{
    cl_int code = icd_check(view, ICD_VIEW);
    if (code == CL_SUCCESS && !view->copy)
        code = make_copy(view);
    return icd_return(errcode_ret, code, code == CL_SUCCESS ? view->copy->address : NULL);
}

cl_int clRetainViewWEFT(cl_view_weft view)
{
    return icd_retain(view, ICD_VIEW);
}

cl_int clReleaseViewWEFT(cl_view_weft view)
{
    return icd_release(view, ICD_VIEW);
}
