// cl_weft_pool_control. The pools belong to the process, and the mode to a context.
#include "icd/context.h"
#include "icd/info.h"
#include "icd/weft.h"
#include "memory/pool.h"

cl_int clGetPoolInfoWEFT(cl_context context, cl_pool_info_weft param_name, size_t param_value_size,
                         void *param_value, size_t *param_value_size_ret)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    struct icd_info info = {param_value_size, param_value, param_value_size_ret};
    struct pool_usage usage = pool_usage();
    switch (param_name) {
    case CL_POOL_MODE_WEFT:
        return icd_info_uint(info, context->allocation_mode == ALLOCATION_PERSISTENT
                                       ? CL_POOL_MODE_PERSISTENT_WEFT
                                       : CL_POOL_MODE_DEFAULT_WEFT);
    case CL_POOL_ALLOCATIONS_WEFT:
        return icd_info_ulong(info, usage.allocations);
    case CL_POOL_USED_BYTES_WEFT:
        return icd_info_ulong(info, usage.requested);
    case CL_POOL_MAPPED_BYTES_WEFT:
        return icd_info_ulong(info, usage.mapped);
    case CL_POOL_IDLE_BYTES_WEFT:
        return icd_info_ulong(info, usage.idle);
    case CL_POOL_PERSISTENT_BYTES_WEFT:
        return icd_info_ulong(info, usage.persistent);
    case CL_POOL_PEAK_MAPPED_BYTES_WEFT:
        return icd_info_ulong(info, usage.peak_mapped);
    default:
        return icd_info_unknown("pool", param_name);
    }
}

cl_int clTrimPoolWEFT(cl_context context, size_t idle_bytes_to_keep)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    pool_trim(idle_bytes_to_keep);
    return CL_SUCCESS;
}

cl_int clSetPoolModeWEFT(cl_context context, cl_pool_mode_weft mode)
{
    if (!icd_is(context, ICD_CONTEXT))
        return icd_invalid(context, ICD_CONTEXT);
    if (mode != CL_POOL_MODE_DEFAULT_WEFT && mode != CL_POOL_MODE_PERSISTENT_WEFT)
        return icd_error(CL_INVALID_VALUE, "%u is not a pool mode", mode);
    context->allocation_mode =
        mode == CL_POOL_MODE_PERSISTENT_WEFT ? ALLOCATION_PERSISTENT : ALLOCATION_POOLED;
    return CL_SUCCESS;
}
