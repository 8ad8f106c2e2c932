// clGetKernelSubGroupInfo. A kernel's sub-group size depends on nothing but the kernel and the CPU.
#include "icd/info.h"
#include "icd/kernel.h"
#include "support/cpu.h"

#include <string.h>

static bool holds_a_range(size_t bytes)
{
    return bytes && bytes % sizeof(size_t) == 0 && bytes <= 3 * sizeof(size_t);
}

static cl_int range_info(struct icd_info info, size_t size, bool counts, size_t input_size,
                         const void *input)
{
    if (!input || !holds_a_range(input_size))
        return icd_error(CL_INVALID_VALUE, "input_value must hold one to three local sizes");
    size_t local[3] = {1, 1, 1};
    memcpy(local, input, input_size);
    return icd_info_size(info, counts ? (local[0] * local[1] * local[2] + size - 1) / size : size);
}

static cl_int local_size_info(struct icd_info info, const struct weft_kernel_info *kernel,
                              size_t size, size_t input_size, const void *input)
{
    size_t count, bytes = info.value ? info.capacity : 3 * sizeof(size_t);
    if (!input || input_size != sizeof count)
        return icd_error(CL_INVALID_VALUE, "input_value must hold one count of sub-groups");
    if (!holds_a_range(bytes))
        return icd_error(CL_INVALID_VALUE, "param_value must have room for one to three sizes");
    memcpy(&count, input, sizeof count);
    const uint32_t *required = kernel->required_local_size;
    bool fits = count && count <= WEFT_MAX_GROUP_SIZE / size &&
                (!kernel->required_sub_group_count || count == kernel->required_sub_group_count) &&
                (!required[0] || (required[0] == count * size && required[1] * required[2] == 1));
    return icd_info_bytes(info, (size_t[]){fits ? count * size : 0, fits, fits}, bytes);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device,
                               cl_kernel_sub_group_info param_name, size_t input_value_size,
                               const void *input_value, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const struct weft_kernel_info *description;
    cl_int code = kernel_check_device(kernel, device, &description);
    if (code)
        return code;
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    size_t size = weft_sub_group_size(description, cpu_get()->vector_bits);
    switch (param_name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
        return range_info(info, size, false, input_value_size, input_value);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        return range_info(info, size, true, input_value_size, input_value);
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        return local_size_info(info, description, size, input_value_size, input_value);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
        return icd_info_size(info, (kernel_largest_group(description) + size - 1) / size);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
        return icd_info_size(info, description->required_sub_group_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
        return icd_info_size(info, description->required_sub_group_size);
    default:
        return icd_info_unknown("kernel sub-group", param_name);
    }
}
