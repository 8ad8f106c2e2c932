// Each call writes straight into the argument block, so that a launch only has to copy it.
#include "compiler/abi/extensions.h"
#include "icd/image.h"
#include "icd/kernel.h"
#include "icd/sampler.h"
#include "icd/svm.h"

#include <string.h>

// Far past the device's limit, and low enough that no sum of them overflows.
#define LARGEST_LOCAL_ARGUMENT (UINT64_C(1) << 40)

static void *slot_of(cl_kernel kernel, const struct weft_argument_info *argument)
{
    return (char *)kernel->binding.arguments + argument->offset;
}

cl_int kernel_check_index(cl_kernel kernel, cl_uint index)
{
    cl_int code = icd_check(kernel, ICD_KERNEL);
    if (!code && index >= kernel->binding.info->given_count)
        return icd_error(CL_INVALID_ARG_INDEX, "kernel %s has %u arguments, so none is number %u",
                         kernel->binding.info->name, kernel->binding.info->given_count, index);
    return code;
}

static cl_int reject(cl_kernel kernel, cl_uint index, cl_int code, const char *problem)
{
    const struct weft_kernel_info *info = kernel->binding.info;
    return icd_error(code, "argument %u (%s %s) of kernel %s %s", index,
                     info->arguments[index].type_name, info->arguments[index].name, info->name,
                     problem);
}

static cl_int reject_size(cl_kernel kernel, cl_uint index, size_t given, size_t expected)
{
    const struct weft_kernel_info *info = kernel->binding.info;
    return icd_error(
        CL_INVALID_ARG_SIZE, "argument %u (%s %s) of kernel %s takes %zu bytes, not %zu", index,
        info->arguments[index].type_name, info->arguments[index].name, info->name, expected, given);
}

static cl_int mark_set(cl_kernel kernel, cl_uint index, cl_mem memory)
{
    if (kernel->binding.memory[index] != memory) {
        mem_hold_weakly(memory);
        mem_drop_weakly(kernel->binding.memory[index]);
        kernel->binding.memory[index] = memory;
    }
    kernel->binding.unset_count -= !kernel->is_set[index];
    kernel->is_set[index] = true;
    return CL_SUCCESS;
}

static void set_member_pointers(cl_kernel kernel, cl_uint holder, const char *value)
{
    const struct weft_kernel_info *info = kernel->binding.info;
    for (uint32_t i = info->given_count; i < info->argument_count; i++) {
        const struct weft_argument_info *member = &info->arguments[i];
        if (member->holder != holder)
            continue;
        const void *pointer;
        memcpy((void *)&pointer, value + member->holder_offset, sizeof pointer);
        struct weft_buffer_argument *slot = slot_of(kernel, member);
        *slot = svm_argument(kernel->binding.context, pointer);
    }
}

static cl_int set_value(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct weft_argument_info *argument = &kernel->binding.info->arguments[index];
    if (size != argument->size)
        return reject_size(kernel, index, size, argument->size);
    if (!value)
        return reject(kernel, index, CL_INVALID_ARG_VALUE, "needs a value, not NULL");
    memcpy(slot_of(kernel, argument), value, size);
    set_member_pointers(kernel, index, value);
    return mark_set(kernel, index, NULL);
}

// Reads a handle that may be unaligned, as it is in hosts that pack their arguments.
static void *handle_in(const void *value)
{
    void *handle = NULL;
    if (value)
        memcpy(&handle, value, sizeof handle);
    return handle;
}

static cl_int set_buffer(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (size != sizeof(cl_mem))
        return reject_size(kernel, index, size, sizeof(cl_mem));
    cl_mem buffer = handle_in(value);
    if (buffer && (!icd_is(buffer, ICD_MEM) || buffer->type != CL_MEM_OBJECT_BUFFER))
        return reject(kernel, index, CL_INVALID_MEM_OBJECT, "needs a buffer");
    if (buffer && buffer->context != kernel->binding.context)
        return reject(kernel, index, CL_INVALID_CONTEXT, "was given a buffer of another context");
    struct weft_buffer_argument *slot = slot_of(kernel, &kernel->binding.info->arguments[index]);
    *slot = buffer ? (struct weft_buffer_argument){buffer->address, buffer->size, 0}
                   : (struct weft_buffer_argument){0};
    // A kernel may cross between the parts of one buffer in shared memory, as the CTS's does.
    if (buffer && buffer->parent && buffer->parent->uses_svm)
        *slot = (struct weft_buffer_argument){
            buffer->address, buffer->parent->size - buffer->origin, buffer->origin};
    kernel->binding.has_had_sub_buffer |= buffer && buffer->parent;
    return mark_set(kernel, index, buffer);
}

static cl_int set_image(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    const struct weft_argument_info *argument = &kernel->binding.info->arguments[index];
    if (size != sizeof(cl_mem))
        return reject_size(kernel, index, size, sizeof(cl_mem));
    cl_mem image = handle_in(value);
    if (!image_is(image) || !image_suits(image, argument->base_type_name))
        return reject(kernel, index, CL_INVALID_MEM_OBJECT, "needs an image of that type");
    if (image->context != kernel->binding.context)
        return reject(kernel, index, CL_INVALID_CONTEXT, "was given an image of another context");
    if (((argument->qualifiers & WEFT_QUALIFIER_READABLE) && (image->flags & CL_MEM_WRITE_ONLY)) ||
        ((argument->qualifiers & WEFT_QUALIFIER_WRITABLE) && (image->flags & CL_MEM_READ_ONLY)))
        return reject(kernel, index, CL_INVALID_ARG_VALUE,
                      "has access that the image's flags deny");
    memcpy(slot_of(kernel, argument), &image_of(image)->layout, sizeof image_of(image)->layout);
    return mark_set(kernel, index, image);
}

static cl_int set_sampler(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (size != sizeof(cl_sampler))
        return reject_size(kernel, index, size, sizeof(cl_sampler));
    cl_sampler sampler = handle_in(value);
    if (!icd_is(sampler, ICD_SAMPLER))
        return reject(kernel, index, CL_INVALID_SAMPLER, "needs a sampler");
    if (sampler->context != kernel->binding.context)
        return reject(kernel, index, CL_INVALID_CONTEXT, "was given a sampler of another context");
    uint32_t bits = sampler_bits(sampler);
    return set_value(kernel, index, sizeof bits, &bits);
}

static void place_local_arguments(cl_kernel kernel)
{
    const struct weft_kernel_info *info = kernel->binding.info;
    uint64_t offset = 0;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        if (info->arguments[i].kind != WEFT_ARGUMENT_LOCAL)
            continue;
        struct weft_local_argument *local = slot_of(kernel, &info->arguments[i]);
        local->offset = offset;
        offset += (local->size + WEFT_LOCAL_ALIGNMENT - 1) & -(uint64_t)WEFT_LOCAL_ALIGNMENT;
    }
    kernel->binding.local_argument_bytes = offset;
}

static cl_int set_local(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    if (value)
        return reject(kernel, index, CL_INVALID_ARG_VALUE, "is local, so its value must be NULL");
    if (!size && WEFT_OPENCL_VERSION < 310)
        return reject(kernel, index, CL_INVALID_ARG_SIZE, "is local, so its size may not be 0");
    struct weft_local_argument *local = slot_of(kernel, &kernel->binding.info->arguments[index]);
    local->size = size < LARGEST_LOCAL_ARGUMENT ? size : LARGEST_LOCAL_ARGUMENT;
    place_local_arguments(kernel);
    return mark_set(kernel, index, NULL);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    cl_int code = kernel_check_index(kernel, arg_index);
    if (code)
        return code;
    switch (kernel->binding.info->arguments[arg_index].kind) {
    case WEFT_ARGUMENT_VALUE:
        return set_value(kernel, arg_index, arg_size, arg_value);
    case WEFT_ARGUMENT_LOCAL:
        return set_local(kernel, arg_index, arg_size, arg_value);
    case WEFT_ARGUMENT_IMAGE:
        return set_image(kernel, arg_index, arg_size, arg_value);
    case WEFT_ARGUMENT_SAMPLER:
        return set_sampler(kernel, arg_index, arg_size, arg_value);
    default:
        return set_buffer(kernel, arg_index, arg_size, arg_value);
    }
}

static cl_int set_pointer(cl_kernel kernel, cl_uint index, const void *pointer, cl_int wrong_kind)
{
    cl_int code = kernel_check_index(kernel, index);
    if (code)
        return code;
    const struct weft_argument_info *argument = &kernel->binding.info->arguments[index];
    if (argument->kind != WEFT_ARGUMENT_GLOBAL && argument->kind != WEFT_ARGUMENT_CONSTANT)
        return reject(kernel, index, wrong_kind, "is not a global or constant pointer");
    struct weft_buffer_argument *slot = slot_of(kernel, argument);
    *slot = svm_argument(kernel->binding.context, pointer);
    return mark_set(kernel, index, NULL);
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    return set_pointer(kernel, arg_index, arg_value, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
    return set_pointer(kernel, arg_index, arg_value, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint arg_index,
                                      cl_mem_device_address_ext arg_value)
{
    return set_pointer(kernel, arg_index, (const void *)(uintptr_t)arg_value, CL_INVALID_ARG_INDEX);
}

// A kernel can reach all of the process's memory, so these need only be well formed.
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name,
                           size_t param_value_size, const void *param_value)
{
    cl_int code = icd_check(kernel, ICD_KERNEL);
    if (code)
        return code;
    switch (param_name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        if (param_value_size % sizeof(void *) || (param_value_size && !param_value))
            return icd_error(CL_INVALID_VALUE, "param_value is not a list of pointers");
        return CL_SUCCESS;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        if (param_value_size != sizeof(cl_bool) || !param_value)
            return icd_error(CL_INVALID_VALUE, "param_value is not a cl_bool");
        return CL_SUCCESS;
    default:
        return icd_error(CL_INVALID_VALUE, "%#x is no kind of execution information", param_name);
    }
}

const char *kernel_unset_argument(cl_kernel kernel)
{
    for (uint32_t i = 0; i < kernel->binding.info->given_count; i++)
        if (!kernel->is_set[i])
            return kernel->binding.info->arguments[i].name;
    return NULL;
}

cl_int kernel_hold_memory(const struct kernel_binding *kernel, uint32_t index)
{
    if (counted_try_retain(icd_counted(kernel->memory[index])))
        return CL_SUCCESS;
    return reject(CONTAINER_OF(kernel, struct _cl_kernel, binding), index, CL_INVALID_KERNEL_ARGS,
                  "names a memory object that has been released");
}
