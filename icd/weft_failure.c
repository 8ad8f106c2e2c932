// cl_weft_failure
#include "icd/event.h"
#include "icd/svm.h"
#include "icd/weft.h"
#include "memory/ranges.h"

#include <stdlib.h>

_Static_assert(CL_FAILURE_FAULT_WEFT == FAILURE_FAULT &&
                   CL_FAILURE_ABANDONED_WEFT == FAILURE_ABANDONED,
               "the kinds have the same values");

struct _cl_failure_weft {
    struct icd_object object;
    struct failure *root;
};

static void destroy(void *handle)
{
    failure_release(((cl_failure_weft)handle)->root);
    free(handle);
}

static cl_failure_weft create_handle(void)
{
    cl_failure_weft handle = calloc(1, sizeof *handle);
    if (handle)
        icd_object_init(&handle->object, ICD_FAILURE, destroy);
    return handle;
}

// Takes the reference to `root`, which is NULL for good health.
static cl_int hand_out(struct failure *root, cl_failure_weft *failure)
{
    cl_failure_weft handle = root && failure ? create_handle() : NULL;
    if (handle)
        handle->root = root;
    else
        failure_release(root);
    if (!failure)
        return icd_error(CL_INVALID_VALUE, "failure is NULL");
    *failure = handle;
    return root && !handle ? icd_no_memory() : CL_SUCCESS;
}

cl_int clGetEventFailureWEFT(cl_event event, cl_failure_weft *failure)
{
    if (!icd_is(event, ICD_EVENT))
        return icd_invalid(event, ICD_EVENT);
    bool failed = command_status(event->command) < COMMAND_COMPLETE;
    return hand_out(failed ? failure_retain(event->command->failure) : NULL, failure);
}

cl_int clGetMemObjectFailureWEFT(cl_mem mem, size_t offset, size_t size, cl_failure_weft *failure)
{
    cl_int code = icd_check(mem, ICD_MEM);
    if (code == CL_SUCCESS)
        code = mem_check_range(mem, offset, size);
    if (code != CL_SUCCESS)
        return code;
    struct span span = span_linear(mem->address + offset, size);
    return hand_out(ranges_find(mem->allocation, &span), failure);
}

cl_int clGetPointerFailureWEFT(cl_context context, const void *pointer, size_t size,
                               cl_failure_weft *failure)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    struct command_use use = svm_use(context, pointer, size);
    cl_int code =
        use.allocation && use.span.size[0] == size
            ? hand_out(ranges_find(use.allocation, &use.span), failure)
            : icd_error(CL_INVALID_VALUE, "%zu bytes at %p are not in one shared allocation", size,
                        pointer);
    counted_release(use.owner);
    return code;
}

// The handles come first, so that a lack of memory loses no drained failure.
static cl_int take_failures(struct stream *stream, bool drain, cl_uint limit,
                            cl_failure_weft *failures, cl_uint *count)
{
    cl_failure_weft handles[STREAM_FAILURES_KEPT];
    struct failure *roots[STREAM_FAILURES_KEPT];
    cl_uint made = 0;
    while (made < limit && (handles[made] = create_handle()))
        made++;
    *count = made == limit ? stream_failures(stream, roots, limit, drain) : 0;
    for (cl_uint i = 0; i < made; i++) {
        if (i < *count)
            handles[i]->root = roots[i];
        else
            clReleaseFailureWEFT(handles[i]);
        failures[i] = i < *count ? handles[i] : NULL;
    }
    return made == limit ? CL_SUCCESS : icd_no_memory();
}

cl_int clGetCommandQueueFailuresWEFT(cl_command_queue queue, cl_bool drain, cl_uint num_entries,
                                     cl_failure_weft *failures, cl_uint *num_failures)
{
    if (!icd_is(queue, ICD_QUEUE))
        return icd_invalid(queue, ICD_QUEUE);
    if (!failures != !num_entries || (!failures && !num_failures))
        return icd_error(CL_INVALID_VALUE, "there is no room for the failures or their number");
    for (cl_uint i = STREAM_FAILURES_KEPT; i < num_entries; i++)
        failures[i] = NULL;
    cl_uint count;
    cl_uint limit = num_entries < STREAM_FAILURES_KEPT ? num_entries : STREAM_FAILURES_KEPT;
    cl_int code = take_failures(&queue->stream, drain, limit, failures, &count);
    if (num_failures && code == CL_SUCCESS)
        *num_failures = count;
    return code;
}

static cl_int skipped_info(struct icd_info info, struct failure *root, bool names)
{
    char text[FAILURE_SKIPPED_TEXT_SIZE];
    uint64_t count = failure_list_skipped(root, text);
    return names ? icd_info_string(info, text) : icd_info_ulong(info, count);
}

cl_int clGetFailureInfoWEFT(cl_failure_weft failure, cl_failure_info_weft param_name,
                            size_t param_value_size, void *param_value,
                            size_t *param_value_size_ret)
{
    if (!icd_is(failure, ICD_FAILURE))
        return icd_invalid(failure, ICD_FAILURE);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    struct failure *root = failure->root;
    switch (param_name) {
    case CL_FAILURE_KIND_WEFT:
        return icd_info_uint(info, root->kind);
    case CL_FAILURE_MESSAGE_WEFT:
        return icd_info_string(info, root->message);
    case CL_FAILURE_ID_WEFT:
        return icd_info_ulong(info, root->id);
    case CL_FAILURE_COMMAND_WEFT:
        return icd_info_string(info, root->command);
    case CL_FAILURE_SKIPPED_COUNT_WEFT:
    case CL_FAILURE_SKIPPED_COMMANDS_WEFT:
        return skipped_info(info, root, param_name == CL_FAILURE_SKIPPED_COMMANDS_WEFT);
    case CL_FAILURE_LINE_WEFT:
        return icd_info_uint(info, root->site.line);
    case CL_FAILURE_ARGUMENT_WEFT:
        return icd_info_uint(info, (cl_uint)root->site.argument);
    case CL_FAILURE_OFFSET_WEFT:
        return icd_info_ulong(info, (cl_ulong)root->site.offset);
    case CL_FAILURE_WORK_ITEM_WEFT:
        return icd_info_bytes(info, root->site.work_item,
                              root->site.has_work_item ? sizeof root->site.work_item : 0);
    default:
        return icd_info_unknown("failure", param_name);
    }
}

cl_int clRetainFailureWEFT(cl_failure_weft failure)
{
    return icd_retain(failure, ICD_FAILURE);
}

cl_int clReleaseFailureWEFT(cl_failure_weft failure)
{
    return icd_release(failure, ICD_FAILURE);
}
