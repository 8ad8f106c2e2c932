#include "backend/commands/copy.h"
#include "compiler/abi/unset.h"
#include "icd/mem.h"
#include "icd/svm.h"
#include "memory/set_bytes.h"
#include "support/settings.h"

#include <assert.h>
#include <string.h>

#define POOLED_COPY_SIZE ((size_t)4 << 20)

static cl_int check_properties(const cl_mem_properties *properties, size_t *count)
{
    *count = 0;
    if (!properties)
        return CL_SUCCESS;
    if (properties[0] == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT && properties[1] <= CL_TRUE)
        *count = 2;
    if (properties[*count])
        return icd_error(CL_INVALID_PROPERTY,
                         "buffer property 0x%lx is unknown, repeated or has a bad value",
                         properties[*count]);
    ++*count;
    return CL_SUCCESS;
}

static cl_int check_size(cl_context context, cl_mem_flags flags, size_t size, void *host_pointer)
{
    if (size == 0 || size > device_max_allocation())
        return icd_error(CL_INVALID_BUFFER_SIZE, "size is %zu, and must be from 1 to %lu", size,
                         device_max_allocation());
    struct svm_record *record =
        flags & CL_MEM_USE_HOST_PTR ? svm_find(context, host_pointer) : NULL;
    bool fits = !record || svm_record_covers(record, host_pointer, size);
    svm_release(record);
    if (!fits)
        return icd_error(CL_INVALID_BUFFER_SIZE, "size %zu passes the end of the shared allocation",
                         size);
    return CL_SUCCESS;
}

// Workers share a large copy and its page faults, and so place each page near its likely user.
static void copy_contents(cl_mem mem, const void *contents)
{
    cl_context context = mem->context;
    cl_command_queue queue = mem->size >= POOLED_COPY_SIZE
                                 ? clCreateCommandQueue(context, context->devices[0], 0, NULL)
                                 : NULL;
    struct enqueue enqueue = {.queue = queue, .type = CL_COMMAND_WRITE_BUFFER, .blocking = true};
    struct command_use target = mem_use(mem, span_linear(mem->address, mem->size));
    struct command_use source = mem_host_use(span_linear(contents, mem->size));
    if (!queue || enqueue_submit(&enqueue, copy_create("write", target, source)) != CL_SUCCESS) {
        if (allocation_is_blank(mem->allocation))
            allocation_place(mem->allocation, 0);
        memcpy(mem->address, contents, mem->size);
    }
    if (queue)
        clReleaseCommandQueue(queue);
}

// The host may write its own memory at any time, and a kernel one that it has the address of.
static cl_int follow_set_bytes(cl_mem mem)
{
    static_assert(DEVICE_LOCAL_MEMORY_SIZE <= WEFT_UNSET_LOCAL_BYTES,
                  "local arguments have shadows");
    if (!settings_check() || mem->has_device_address || (mem->flags & CL_MEM_USE_HOST_PTR))
        return CL_SUCCESS;
    if (!set_bytes_follow(mem->allocation))
        return icd_no_memory();
    if (mem->flags & CL_MEM_COPY_HOST_PTR)
        set_bytes_add_all(mem->allocation);
    return CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret)
{
    size_t property_count = 0;
    cl_int code = icd_check(context, ICD_CONTEXT);
    if (code == CL_SUCCESS)
        code = check_properties(properties, &property_count);
    if (code == CL_SUCCESS)
        code = mem_check_flags(flags, host_ptr);
    if (code == CL_SUCCESS)
        code = check_size(context, flags, size, host_ptr);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);

    cl_mem mem =
        mem_create(context, CL_MEM_OBJECT_BUFFER, flags ? flags : CL_MEM_READ_WRITE, sizeof *mem);
    if (!mem)
        return icd_null(errcode_ret, icd_no_memory());
    mem->properties_size = property_count * sizeof *properties;
    if (properties)
        memcpy(mem->properties, properties, mem->properties_size);
    mem->has_device_address = property_count > 1 && properties[1];
    code = mem_allocate(mem, size, host_ptr);
    if (code == CL_SUCCESS)
        code = follow_set_bytes(mem);
    if (code == CL_SUCCESS && mem->has_device_address)
        code = svm_remember_buffer(mem);
    else if (code == CL_SUCCESS && !(flags & CL_MEM_USE_HOST_PTR))
        allocation_mark_blank(mem->allocation);
    if (code != CL_SUCCESS)
        clReleaseMemObject(mem);
    else if (flags & CL_MEM_COPY_HOST_PTR)
        copy_contents(mem, host_ptr);
    return icd_return(errcode_ret, code, mem);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

static cl_int check_region(cl_mem parent, cl_buffer_create_type type,
                           const cl_buffer_region *region)
{
    if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return icd_error(CL_INVALID_VALUE,
                         "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
    if (region->size == 0)
        return icd_error(CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    cl_int code = mem_check_range(parent, region->origin, region->size);
    if (code == CL_SUCCESS && region->origin % ALLOCATION_ALIGNMENT)
        return icd_error(CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin %zu is not a multiple of %d",
                         region->origin, ALLOCATION_ALIGNMENT);
    return code;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *create_info, cl_int *errcode_ret)
{
    if (!icd_is(buffer, ICD_MEM) || buffer->type != CL_MEM_OBJECT_BUFFER || buffer->parent)
        return icd_null(errcode_ret,
                        icd_error(CL_INVALID_MEM_OBJECT, "%p is not a buffer, or is a sub-buffer",
                                  (void *)buffer));
    const cl_buffer_region *region = create_info;
    cl_int code = mem_inherit_flags(buffer, &flags);
    if (code == CL_SUCCESS)
        code = check_region(buffer, type, region);
    if (code != CL_SUCCESS)
        return icd_null(errcode_ret, code);
    cl_mem mem = mem_create(buffer->context, CL_MEM_OBJECT_BUFFER, flags, sizeof *mem);
    if (!mem)
        return icd_null(errcode_ret, icd_no_memory());
    mem_share(mem, buffer, region->origin, region->size);
    return icd_return(errcode_ret, CL_SUCCESS, mem);
}
