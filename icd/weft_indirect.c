// cl_weft_indirect_launch
#include "icd/enqueue_kernel.h"
#include "icd/mem.h"
#include "icd/weft.h"

static cl_int locate_counts(cl_context context, cl_mem counts, size_t offset, cl_uint work_dim,
                            struct command_use *use)
{
    if (work_dim < 1 || work_dim > 3)
        return icd_error(CL_INVALID_WORK_DIMENSION, "work_dim is %u", work_dim);
    size_t size = work_dim * sizeof(cl_uint);
    cl_int code = mem_check_buffer(counts, context);
    if (code == CL_SUCCESS)
        code = mem_check_range(counts, offset, size);
    if (code != CL_SUCCESS)
        return code;
    if (offset % sizeof(cl_uint))
        return icd_error(CL_INVALID_VALUE, "counts_offset %zu is not a multiple of 4", offset);
    *use = mem_use(counts, span_linear(counts->address + offset, size));
    use->access = WEFT_ACCESS_READ;
    return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernelIndirectWEFT(cl_command_queue queue, cl_kernel kernel,
                                          cl_uint work_dim, const size_t *global_work_offset,
                                          const size_t *local_work_size, cl_mem counts,
                                          size_t counts_offset, cl_uint wait_count,
                                          const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {queue, CL_COMMAND_NDRANGE_KERNEL, wait_count, wait_list, event,
                              false};
    struct built_kernel *built;
    struct command_use use;
    struct command *command;
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = enqueue_check_kernel(queue, kernel, &built);
    if (code == CL_SUCCESS)
        code = locate_counts(queue->context, counts, counts_offset, work_dim, &use);
    if (code != CL_SUCCESS)
        return code;
    if (!local_work_size && !built->info.required_local_size[0])
        return icd_error(CL_INVALID_WORK_GROUP_SIZE, "counts of groups need a local_work_size");
    struct range range = {work_dim, global_work_offset, NULL, local_work_size};
    code = enqueue_make_launch(queue, kernel, &range, &use, &command);
    return code != CL_SUCCESS ? code : enqueue_submit(&enqueue, command);
}
