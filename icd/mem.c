#include "icd/mem.h"

#include "backend/queue/callbacks.h"
#include "backend/queue/scheduler.h"
#include "icd/svm.h"
#include "memory/set_bytes.h"

#include <stdlib.h>
#include <string.h>

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define FLUSHING_SIZE ((size_t)64 << 10)
#define STORAGE (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

static bool has_several(cl_mem_flags bits)
{
    return bits & (bits - 1);
}

cl_int mem_check_combination(cl_mem_flags flags)
{
    if (flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | STORAGE))
        return icd_error(CL_INVALID_VALUE, "flags 0x%lx has unknown bits", flags);
    if (has_several(flags & KERNEL_ACCESS) || has_several(flags & HOST_ACCESS) ||
        ((flags & CL_MEM_USE_HOST_PTR) && has_several(flags & STORAGE)))
        return icd_error(CL_INVALID_VALUE, "flags 0x%lx has bits that exclude each other", flags);
    return CL_SUCCESS;
}

cl_int mem_check_flags(cl_mem_flags flags, const void *host_pointer)
{
    cl_int code = mem_check_combination(flags);
    if (code != CL_SUCCESS)
        return code;
    if (!host_pointer != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return icd_error(CL_INVALID_HOST_PTR,
                         "host_ptr goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and it "
                         "is %p with flags 0x%lx",
                         host_pointer, flags);
    return CL_SUCCESS;
}

cl_int mem_inherit_flags(cl_mem parent, cl_mem_flags *flags)
{
    cl_int code = mem_check_combination(*flags);
    if (code != CL_SUCCESS)
        return code;
    if (*flags & STORAGE)
        return icd_error(CL_INVALID_VALUE, "flags 0x%lx choose storage, which is the parent's",
                         *flags);
    cl_mem_flags kernel = *flags & KERNEL_ACCESS;
    cl_mem_flags host = *flags & HOST_ACCESS;
    cl_mem_flags kernel_limit = parent->flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    cl_mem_flags host_limit = parent->flags & HOST_ACCESS;
    if ((kernel && kernel_limit && kernel != kernel_limit) ||
        (host && host_limit && host != host_limit && host != CL_MEM_HOST_NO_ACCESS))
        return icd_error(CL_INVALID_VALUE, "flags 0x%lx allow more than the parent's 0x%lx", *flags,
                         parent->flags);
    *flags |= parent->flags & (STORAGE | (kernel ? 0 : KERNEL_ACCESS) | (host ? 0 : HOST_ACCESS));
    return CL_SUCCESS;
}

static void notify_and_let_go(void *handle)
{
    cl_mem mem = handle;
    void *user_data;
    for (icd_destructor_function *notify;
         (notify = icd_destructors_take(&mem->destructors, &user_data));)
        ((void (*)(cl_mem, void *))notify)(mem, user_data);
    if (mem->parent)
        icd_drop(mem->parent);
    else if (mem->allocation)
        counted_release(&mem->allocation->counted);
    icd_drop(mem->context);
    mem_drop_weakly(mem);
}

static void free_handle(struct counted *weak)
{
    free(CONTAINER_OF(weak, struct _cl_mem, weak));
}

static void destroy(void *handle)
{
    cl_mem mem = handle;
    if (mem->address_record)
        svm_forget_buffer(mem);
    mem_forget_mappings(mem);
    if (mem->destructors)
        callbacks_destroy(notify_and_let_go, mem);
    else
        notify_and_let_go(mem);
}

cl_mem mem_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags,
                  size_t struct_size)
{
    cl_mem mem = malloc(struct_size);
    if (!mem)
        return NULL;
    *mem = (struct _cl_mem){.context = icd_hold(context), .type = type, .flags = flags};
    memset(mem + 1, 0, struct_size - sizeof *mem);
    icd_object_init(&mem->object, ICD_MEM, destroy);
    counted_init(&mem->weak, free_handle);
    return mem;
}

// A buffer over shared memory has the same allocation, so the two fail and heal together.
static struct allocation *adopt_host_memory(cl_mem mem)
{
    struct svm_record *record = svm_find(mem->context, mem->host_pointer);
    struct allocation *allocation = NULL;
    if (record && svm_record_covers(record, mem->host_pointer, mem->size)) {
        allocation = record->allocation;
        counted_retain(&allocation->counted);
        mem->uses_svm = record->kind != SVM_BUFFER;
    }
    svm_release(record);
    return allocation ? allocation : allocation_wrap(mem->host_pointer, mem->size);
}

cl_int mem_allocate(cl_mem mem, size_t size, void *host_pointer)
{
    mem->size = size;
    if (mem->flags & CL_MEM_USE_HOST_PTR) {
        mem->address = mem->host_pointer = host_pointer;
        mem->allocation = adopt_host_memory(mem);
        return mem->allocation ? CL_SUCCESS : icd_no_memory();
    }
    mem->allocation =
        allocation_create(size, mem->context->allocation_mode, mem->context->allocation_owner);
    if (!mem->allocation)
        return icd_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the system refused %zu bytes", size);
    mem->address = mem->allocation->address;
    return CL_SUCCESS;
}

void mem_share(cl_mem mem, cl_mem parent, size_t origin, size_t size)
{
    mem->parent = icd_hold(parent);
    mem->origin = origin;
    mem->allocation = parent->allocation;
    mem->address = parent->address + origin;
    mem->size = size;
    mem->host_pointer = parent->host_pointer ? (char *)parent->host_pointer + origin : NULL;
    mem->uses_svm = parent->uses_svm;
    mem->has_device_address = parent->has_device_address;
    // What a kernel writes to an image is not followed.
    if (mem->type != CL_MEM_OBJECT_BUFFER)
        set_bytes_abandon(mem->allocation);
}

cl_int mem_check_object(cl_mem mem, cl_context context)
{
    if (!icd_is(mem, ICD_MEM))
        return icd_invalid(mem, ICD_MEM);
    if (mem->context != context)
        return icd_error(CL_INVALID_CONTEXT, "memory object %p is of another context", (void *)mem);
    return CL_SUCCESS;
}

cl_int mem_check_buffer(cl_mem mem, cl_context context)
{
    if (icd_is(mem, ICD_MEM) && mem->type != CL_MEM_OBJECT_BUFFER)
        return icd_error(CL_INVALID_MEM_OBJECT, "%p is an image, not a buffer", (void *)mem);
    return mem_check_object(mem, context);
}

cl_int mem_check_range(cl_mem mem, size_t offset, size_t size)
{
    if (offset > mem->size || size > mem->size - offset)
        return icd_error(CL_INVALID_VALUE,
                         "%zu bytes at offset %zu pass the end of a %zu-byte buffer", size, offset,
                         mem->size);
    return CL_SUCCESS;
}

cl_int mem_check_host_access(cl_mem mem, unsigned access)
{
    if ((access & WEFT_ACCESS_READ) &&
        (mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return icd_error(CL_INVALID_OPERATION, "the object's flags forbid the host to read it");
    if ((access & WEFT_ACCESS_WRITE) &&
        (mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return icd_error(CL_INVALID_OPERATION, "the object's flags forbid the host to write it");
    return CL_SUCCESS;
}

cl_int clRetainMemObject(cl_mem mem)
{
    return icd_retain(mem, ICD_MEM);
}

// Commands that have not been flushed would hold back much memory, or a destructor callback.
static bool is_worth_a_flush(cl_mem mem)
{
    return (mem->destructors || mem->size >= FLUSHING_SIZE) &&
           atomic_load_explicit(&mem->object.counted.references, memory_order_relaxed) > 1;
}

cl_int clReleaseMemObject(cl_mem mem)
{
    if (icd_is(mem, ICD_MEM) && icd_reference_count(mem) == 1 && is_worth_a_flush(mem))
        scheduler_start_all();
    return icd_release(mem, ICD_MEM);
}

cl_int clSetMemObjectDestructorCallback(cl_mem mem, void (*pfn_notify)(cl_mem, void *),
                                        void *user_data)
{
    if (!icd_is(mem, ICD_MEM))
        return icd_invalid(mem, ICD_MEM);
    return icd_destructors_add(&mem->destructors, (icd_destructor_function *)pfn_notify, user_data);
}

static cl_int device_addresses(struct icd_info info, cl_mem mem)
{
    if (!mem->has_device_address)
        return icd_error(CL_INVALID_OPERATION,
                         "the buffer was not created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
    cl_uint count = mem->context->device_count;
    cl_mem_device_address_ext *addresses = malloc(count * sizeof *addresses);
    if (!addresses)
        return icd_no_memory();
    for (cl_uint i = 0; i < count; i++)
        addresses[i] = (uintptr_t)mem->address;
    cl_int code = icd_info_bytes(info, addresses, count * sizeof *addresses);
    free(addresses);
    return code;
}

cl_int clGetMemObjectInfo(cl_mem mem, cl_mem_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(mem, ICD_MEM))
        return icd_invalid(mem, ICD_MEM);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_MEM_TYPE:
        return icd_info_uint(info, mem->type);
    case CL_MEM_FLAGS:
        return icd_info_ulong(info, mem->flags);
    case CL_MEM_SIZE:
        return icd_info_size(info, mem->size);
    case CL_MEM_HOST_PTR:
        return icd_info_pointer(info, mem->host_pointer);
    case CL_MEM_MAP_COUNT:
        return icd_info_uint(info, mem_mapping_count(mem));
    case CL_MEM_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(mem));
    case CL_MEM_CONTEXT:
        return icd_info_pointer(info, mem->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return icd_info_pointer(info, mem->parent);
    case CL_MEM_OFFSET:
        return icd_info_size(info, mem->origin);
    case CL_MEM_USES_SVM_POINTER:
        return icd_info_uint(info, mem->uses_svm);
    case CL_MEM_PROPERTIES:
        return icd_info_bytes(info, mem->properties, mem->properties_size);
    case CL_MEM_DEVICE_ADDRESS_EXT:
        return device_addresses(info, mem);
    default:
        return icd_info_unknown("memory object", param_name);
    }
}
