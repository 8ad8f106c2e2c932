#include "icd/info.h"
#include "icd/kernel.h"
#include "icd/program.h"
#include "support/cpu.h"

#include <sys/param.h>

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    cl_int code = icd_check(kernel, ICD_KERNEL);
    if (code)
        return code;
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    const struct weft_kernel_info *description = kernel->binding.info;
    switch (param_name) {
    case CL_KERNEL_FUNCTION_NAME:
        return icd_info_string(info, description->name);
    case CL_KERNEL_NUM_ARGS:
        return icd_info_uint(info, description->given_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return icd_info_uint(info, icd_reference_count(kernel));
    case CL_KERNEL_CONTEXT:
        return icd_info_pointer(info, kernel->binding.context);
    case CL_KERNEL_PROGRAM:
        return icd_info_pointer(info, kernel->program);
    case CL_KERNEL_ATTRIBUTES:
        return icd_info_string(
            info, kernel->program->origin == PROGRAM_FROM_BINARY ? "" : description->attributes);
    default:
        return icd_info_unknown("kernel", param_name);
    }
}

cl_int kernel_check_device(cl_kernel kernel, cl_device_id device,
                           const struct weft_kernel_info **description)
{
    cl_int code = icd_check(kernel, ICD_KERNEL);
    if (code)
        return code;
    if (!device && kernel->program->device_count > 1)
        return icd_error(CL_INVALID_DEVICE, "device is NULL, and the kernel has several");
    if (device && !program_own_build(kernel->program, device))
        return icd_error(CL_INVALID_DEVICE, "%p is not a device of the kernel", (void *)device);
    const struct built_kernel *built = kernel_code(&kernel->binding, device);
    *description = built ? &built->info : kernel->binding.info;
    return CL_SUCCESS;
}

size_t kernel_largest_group(const struct weft_kernel_info *description)
{
    size_t size = 1;
    for (int i = 0; i < 3 && size <= WEFT_MAX_GROUP_SIZE; i++)
        size *= description->required_local_size[i];
    return size && size < WEFT_MAX_GROUP_SIZE ? size : WEFT_MAX_GROUP_SIZE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info param_name, size_t param_value_size,
                                void *param_value, size_t *param_value_size_ret)
{
    const struct weft_kernel_info *description;
    cl_int code = kernel_check_device(kernel, device, &description);
    if (code)
        return code;
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    const uint32_t *required = description->required_local_size;
    switch (param_name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return icd_info_size(info, kernel_largest_group(description));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return icd_info_bytes(info, (size_t[]){required[0], required[1], required[2]},
                              3 * sizeof(size_t));
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return icd_info_ulong(info,
                              description->local_bytes + kernel->binding.local_argument_bytes);
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        // Two registers of 32-bit lanes.
        return icd_info_size(info,
                             MIN(cpu_get()->vector_bits / 16, kernel_largest_group(description)));
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return icd_info_ulong(info, description->private_bytes);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
        // 0 would promise that nothing spills, and machine code may not exist yet.
        return icd_info_ulong(info, cpu_get()->vector_registers * cpu_get()->vector_bits / 8);
    case CL_KERNEL_GLOBAL_WORK_SIZE:
        return icd_error(CL_INVALID_VALUE, "only built-in kernels have CL_KERNEL_GLOBAL_WORK_SIZE");
    default:
        return icd_info_unknown("kernel work-group", param_name);
    }
}

static cl_kernel_arg_address_qualifier address_qualifier(const struct weft_argument_info *argument)
{
    switch (argument->kind) {
    case WEFT_ARGUMENT_GLOBAL:
    case WEFT_ARGUMENT_IMAGE:
        return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case WEFT_ARGUMENT_CONSTANT:
        return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case WEFT_ARGUMENT_LOCAL:
        return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
        return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

static cl_kernel_arg_access_qualifier access_qualifier(uint32_t qualifiers)
{
    if (qualifiers & WEFT_QUALIFIER_READABLE)
        return qualifiers & WEFT_QUALIFIER_WRITABLE ? CL_KERNEL_ARG_ACCESS_READ_WRITE
                                                    : CL_KERNEL_ARG_ACCESS_READ_ONLY;
    return qualifiers & WEFT_QUALIFIER_WRITABLE ? CL_KERNEL_ARG_ACCESS_WRITE_ONLY
                                                : CL_KERNEL_ARG_ACCESS_NONE;
}

static cl_kernel_arg_type_qualifier type_qualifier(uint32_t qualifiers)
{
    return (qualifiers & WEFT_QUALIFIER_CONST ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (qualifiers & WEFT_QUALIFIER_RESTRICT ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (qualifiers & WEFT_QUALIFIER_VOLATILE ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
                          size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    cl_int code = kernel_check_index(kernel, arg_indx);
    if (code)
        return code;
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    const struct weft_argument_info *argument = &kernel->binding.info->arguments[arg_indx];
    if (!kernel->first->program->argument_info)
        return icd_error(CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                         "the program was built without -cl-kernel-arg-info");
    switch (param_name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return icd_info_uint(info, address_qualifier(argument));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return icd_info_uint(info, access_qualifier(argument->qualifiers));
    case CL_KERNEL_ARG_TYPE_NAME:
        return icd_info_string(info, argument->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
        return icd_info_ulong(info, type_qualifier(argument->qualifiers));
    case CL_KERNEL_ARG_NAME:
        return icd_info_string(info, argument->name);
    default:
        return icd_info_unknown("kernel argument", param_name);
    }
}
