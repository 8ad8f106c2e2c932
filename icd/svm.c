// Shared virtual memory. Kernels run in the application's address space, so every kind is
// fine-grained.
#include "icd/svm.h"

#include "backend/commands/copy.h"

#include <string.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)

static cl_int check_allocation(cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    cl_svm_mem_flags access = flags & KERNEL_ACCESS;
    if ((flags &
         ~(cl_svm_mem_flags)(KERNEL_ACCESS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)) ||
        (access & (access - 1)) ||
        ((flags & CL_MEM_SVM_ATOMICS) && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)))
        return icd_error(CL_INVALID_VALUE, "flags 0x%lx are not valid for shared memory", flags);
    if (!size || size > device_max_allocation())
        return icd_error(CL_INVALID_VALUE, "size is %zu, and must be from 1 to %lu", size,
                         device_max_allocation());
    if (alignment & (alignment - 1))
        return icd_error(CL_INVALID_VALUE, "alignment %u is not a power of two", alignment);
    return CL_SUCCESS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    if (icd_check(context, ICD_CONTEXT) != CL_SUCCESS ||
        check_allocation(flags, size, alignment) != CL_SUCCESS)
        return NULL;
    struct svm_record description = {
        .size = size, .context = context, .kind = SVM_SHARED_VIRTUAL, .flags = flags};
    void *pointer = svm_allocate(&description, alignment);
    if (!pointer)
        icd_no_memory();
    return pointer;
}

void clSVMFree(cl_context context, void *pointer)
{
    if (pointer && icd_check(context, ICD_CONTEXT) == CL_SUCCESS && !svm_free(context, pointer))
        icd_log_error(CL_INVALID_VALUE, "%p did not come from clSVMAlloc", pointer);
}

typedef void free_function(cl_command_queue queue, cl_uint count, void *pointers[],
                           void *user_data);

struct deferred_free {
    cl_command_queue queue;
    free_function *function;
    void *user_data;
    cl_uint count;
    void *pointers[];
};

static void run_free(struct command *command, uint64_t first, uint64_t end)
{
    (void)first, (void)end;
    struct deferred_free *payload = command->payload;
    if (payload->function) {
        payload->function(payload->queue, payload->count, payload->pointers, payload->user_data);
        return;
    }
    for (cl_uint i = 0; i < payload->count; i++)
        clSVMFree(payload->queue->context, payload->pointers[i]);
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint num_svm_pointers, void *pointers[],
                        free_function *pfn_free_func, void *user_data,
                        cl_uint num_events_in_wait_list, const cl_event *wait_list, cl_event *event)
{
    static const struct command_type type = {.name = "free", .run = run_free, .unbounded = true};
    struct enqueue enqueue = {queue, CL_COMMAND_SVM_FREE, num_events_in_wait_list, wait_list, event,
                              false};
    cl_int code = enqueue_check(&enqueue);
    if (code != CL_SUCCESS)
        return code;
    if (!num_svm_pointers != !pointers)
        return icd_error(CL_INVALID_VALUE, "svm_pointers is %p, with %u pointers", (void *)pointers,
                         num_svm_pointers);
    struct command *command = command_create(
        &type, 1, sizeof(struct deferred_free) + num_svm_pointers * sizeof *pointers);
    if (!command)
        return icd_no_memory();
    command_keep(command, icd_counted(queue));
    struct deferred_free *payload = command->payload;
    *payload = (struct deferred_free){queue, pfn_free_func, user_data, num_svm_pointers};
    if (num_svm_pointers)
        memcpy((void *)payload->pointers, (void *)pointers, num_svm_pointers * sizeof *pointers);
    return enqueue_submit(&enqueue, command);
}

cl_int svm_locate(const struct enqueue *enqueue, const void *pointer, size_t size,
                  struct command_use *use)
{
    if (!pointer && size)
        return icd_error(CL_INVALID_VALUE, "a pointer is NULL");
    *use = svm_use(enqueue->queue->context, pointer, size);
    if (use->span.size[0] == size)
        return CL_SUCCESS;
    counted_release(use->owner);
    return icd_error(CL_INVALID_VALUE, "%zu bytes at %p pass the end of their allocation", size,
                     pointer);
}

cl_int svm_enqueue_copy(const struct enqueue *enqueue, void *target, const void *source,
                        size_t size)
{
    struct command_use target_use;
    struct command_use source_use;
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = svm_locate(enqueue, target, size, &target_use);
    if (code != CL_SUCCESS)
        return code;
    code = svm_locate(enqueue, source, size, &source_use);
    if (code == CL_SUCCESS) {
        code = span_overlaps(&target_use.span, &source_use.span)
                   ? icd_error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap")
                   : enqueue_submit(enqueue, copy_create("copy", target_use, source_use));
        counted_release(source_use.owner);
    }
    counted_release(target_use.owner);
    return code;
}

cl_int svm_enqueue_fill(const struct enqueue *enqueue, void *target, const void *pattern,
                        size_t pattern_size, size_t size)
{
    struct command_use use;
    cl_int code = enqueue_check(enqueue);
    if (code == CL_SUCCESS)
        code = mem_check_pattern(pattern, pattern_size, (uintptr_t)target, size);
    if (code == CL_SUCCESS)
        code = svm_locate(enqueue, target, size, &use);
    if (code != CL_SUCCESS)
        return code;
    code = enqueue_submit(enqueue, copy_create_fill(use, pattern, pattern_size));
    counted_release(use.owner);
    return code;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *dst_ptr,
                          const void *src_ptr, size_t size, cl_uint num_events_in_wait_list,
                          const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_SVM_MEMCPY, num_events_in_wait_list, wait_list, event, blocking};
    return svm_enqueue_copy(&enqueue, dst_ptr, src_ptr, size);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *svm_ptr, const void *pattern,
                           size_t pattern_size, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_SVM_MEMFILL, num_events_in_wait_list, wait_list, event, false};
    return svm_enqueue_fill(&enqueue, svm_ptr, pattern, pattern_size, size);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *svm_ptr,
                       size_t size, cl_uint num_events_in_wait_list, const cl_event *wait_list,
                       cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_SVM_MAP, num_events_in_wait_list, wait_list, event, blocking};
    unsigned access;
    struct command_use use;
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS)
        code = size ? mem_map_access(flags, &access) : icd_error(CL_INVALID_VALUE, "size is 0");
    if (code == CL_SUCCESS)
        code = svm_locate(&enqueue, svm_ptr, size, &use);
    if (code != CL_SUCCESS)
        return code;
    use.access = access;
    struct command *command = command_create_empty("map", 1);
    if (command)
        command_add_use(command, &use);
    counted_release(use.owner);
    return enqueue_submit(&enqueue, command);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *svm_ptr, cl_uint num_events_in_wait_list,
                         const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_SVM_UNMAP, num_events_in_wait_list, wait_list, event, false};
    cl_int code = enqueue_check(&enqueue);
    if (code == CL_SUCCESS && !svm_ptr)
        return icd_error(CL_INVALID_VALUE, "svm_ptr is NULL");
    return code != CL_SUCCESS ? code : enqueue_submit(&enqueue, command_create_empty("unmap", 0));
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint num_svm_pointers,
                              const void **pointers, const size_t *sizes,
                              cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *wait_list, cl_event *event)
{
    struct enqueue enqueue = {
        queue, CL_COMMAND_SVM_MIGRATE_MEM, num_events_in_wait_list, wait_list, event, false};
    cl_int code = enqueue_check(&enqueue);
    if (code != CL_SUCCESS)
        return code;
    if (!num_svm_pointers || !pointers)
        return icd_error(CL_INVALID_VALUE, "the list of pointers is empty");
    for (cl_uint i = 0; i < num_svm_pointers; i++) {
        if (!pointers[i] || (sizes && sizes[i] > svm_bytes_from(queue->context, pointers[i])))
            return icd_error(CL_INVALID_VALUE,
                             "range %u is NULL or passes the end of its allocation", i);
    }
    code = mem_check_migration(flags);
    return code != CL_SUCCESS ? code
                              : enqueue_submit(&enqueue, command_create_empty("migration", 0));
}
