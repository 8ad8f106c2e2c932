// cl_intel_unified_shared_memory. Its three kinds of memory differ only in what queries say.
#include "icd/svm.h"

#define PLACEMENTS                                                                                 \
    (CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL)

static cl_int read_properties(const cl_mem_properties_intel *properties, struct svm_record *record)
{
    if (properties && properties[0] == CL_MEM_ALLOC_FLAGS_INTEL) {
        record->flags = properties[1];
        properties += 2;
    }
    if (properties && properties[0])
        return icd_error(CL_INVALID_PROPERTY, "property 0x%lx is unknown or given twice",
                         properties[0]);
    cl_bitfield allowed =
        CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (record->kind == SVM_SHARED ? PLACEMENTS : 0);
    if ((record->flags & ~allowed) || (record->flags & PLACEMENTS) == PLACEMENTS)
        return icd_error(CL_INVALID_PROPERTY, "allocation flags 0x%lx are not valid here",
                         record->flags);
    return CL_SUCCESS;
}

static cl_int check_request(const struct svm_record *record, cl_uint alignment)
{
    if (!icd_is(record->context, ICD_CONTEXT))
        return icd_invalid(record->context, ICD_CONTEXT);
    if ((record->device || record->kind == SVM_DEVICE) &&
        !context_has_device(record->context, record->device))
        return icd_error(CL_INVALID_DEVICE, "device is not a device of the context");
    if (alignment & (alignment - 1))
        return icd_error(CL_INVALID_VALUE, "alignment %u is not a power of two", alignment);
    if (!record->size || record->size > device_max_allocation())
        return icd_error(CL_INVALID_BUFFER_SIZE, "size is %zu, and must be from 1 to %lu",
                         record->size, device_max_allocation());
    return CL_SUCCESS;
}

static void *allocate(struct svm_record record, const cl_mem_properties_intel *properties,
                      cl_uint alignment, cl_int *errcode_ret)
{
    cl_int code = check_request(&record, alignment);
    if (code == CL_SUCCESS)
        code = read_properties(properties, &record);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    void *pointer = svm_allocate(&record, alignment);
    return icd_return(errcode_ret, pointer ? CL_SUCCESS : icd_no_memory(), pointer);
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties,
                          size_t size, cl_uint alignment, cl_int *errcode_ret)
{
    struct svm_record record = {.size = size, .context = context, .kind = SVM_HOST};
    return allocate(record, properties, alignment, errcode_ret);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret)
{
    struct svm_record record = {
        .size = size, .context = context, .device = device, .kind = SVM_DEVICE};
    return allocate(record, properties, alignment, errcode_ret);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device,
                            const cl_mem_properties_intel *properties, size_t size,
                            cl_uint alignment, cl_int *errcode_ret)
{
    struct svm_record record = {
        .size = size, .context = context, .device = device, .kind = SVM_SHARED};
    return allocate(record, properties, alignment, errcode_ret);
}

cl_int clMemFreeINTEL(cl_context context, void *ptr)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    if (ptr && !svm_free(context, ptr))
        return icd_error(CL_INVALID_VALUE, "%p is not the start of an allocation", ptr);
    return CL_SUCCESS;
}

// Any kernel may reach the memory through a stored pointer, so this waits for all of them.
cl_int clMemBlockingFreeINTEL(cl_context context, void *ptr)
{
    if (ptr && icd_is(context, ICD_CONTEXT))
        stream_family_finish(&context->streams);
    return clMemFreeINTEL(context, ptr);
}

static cl_int describe(struct icd_info info, const struct svm_record *record,
                       cl_mem_info_intel name)
{
    static const struct svm_record unknown = {0};
    static const cl_unified_shared_memory_type_intel types[] = {
        [SVM_SHARED_VIRTUAL] = CL_MEM_TYPE_UNKNOWN_INTEL,
        [SVM_HOST] = CL_MEM_TYPE_HOST_INTEL,
        [SVM_DEVICE] = CL_MEM_TYPE_DEVICE_INTEL,
        [SVM_SHARED] = CL_MEM_TYPE_SHARED_INTEL,
        [SVM_BUFFER] = CL_MEM_TYPE_UNKNOWN_INTEL};
    if (!record || types[record->kind] == CL_MEM_TYPE_UNKNOWN_INTEL)
        record = &unknown;
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL:
        return icd_info_uint(info, types[record->kind]);
    case CL_MEM_ALLOC_BASE_PTR_INTEL:
        return icd_info_pointer(info, record->address);
    case CL_MEM_ALLOC_SIZE_INTEL:
        return icd_info_size(info, record->size);
    case CL_MEM_ALLOC_DEVICE_INTEL:
        return icd_info_pointer(info, record->device);
    case CL_MEM_ALLOC_FLAGS_INTEL:
        return icd_info_ulong(info, record->flags);
    default:
        return icd_info_unknown("allocation", name);
    }
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *ptr, cl_mem_info_intel param_name,
                              size_t param_value_size, void *param_value,
                              size_t *param_value_size_ret)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    struct svm_record *record = svm_find(context, ptr);
    cl_int code = describe((struct icd_info){param_value_size, param_value, param_value_size_ret},
                           record, param_name);
    svm_release(record);
    return code;
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *dst_ptr, const void *pattern,
                             size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                             const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MEMFILL_INTEL, num_events_in_wait_list, wait_list, event, false};
    return svm_enqueue_fill(&enqueue, dst_ptr, pattern, pattern_size, size);
}

cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *dst_ptr, cl_int value, size_t size,
                            cl_uint num_events_in_wait_list, const cl_event *wait_list,
                            cl_event *event)
{
    cl_uchar byte = (cl_uchar)value;
    return clEnqueueMemFillINTEL(queue, dst_ptr, &byte, 1, size, num_events_in_wait_list, wait_list,
                                 event);
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *dst_ptr,
                            const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                            const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MEMCPY_INTEL, num_events_in_wait_list, wait_list, event, blocking};
    return svm_enqueue_copy(&enqueue, dst_ptr, src_ptr, size);
}

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *ptr, size_t size,
                                cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MIGRATEMEM_INTEL, num_events_in_wait_list, wait_list, event, false};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS && size > svm_bytes_from(queue->context, ptr))
        return icd_error(CL_INVALID_VALUE, "the range passes the end of its allocation");
    if (code == CL_SUCCESS)
        code = mem_check_migration(flags);
    return code != CL_SUCCESS ? code
                              : enqueue_submit(&enqueue, command_create_empty("migration", 0));
}

cl_int clEnqueueMemAdviseINTEL(cl_command_queue queue, const void *ptr, size_t size,
                               cl_mem_advice_intel advice, cl_uint num_events_in_wait_list,
                               const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_MEMADVISE_INTEL, num_events_in_wait_list, wait_list, event, false};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS && (advice || size > svm_bytes_from(queue->context, ptr)))
        return icd_error(CL_INVALID_VALUE,
                         "advice is not 0, or the range passes the end of its allocation");
    return code != CL_SUCCESS ? code : enqueue_submit(&enqueue, command_create_empty("advice", 0));
}
