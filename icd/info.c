#include "icd/info.h"

#include "icd/error.h"

#include <string.h>

cl_int icd_info_bytes(struct icd_info info, const void *bytes, size_t size)
{
    if (info.value && info.capacity < size)
        return icd_error(CL_INVALID_VALUE, "param_value_size is %zu, and the answer has %zu bytes",
                         info.capacity, size);
    if (info.value && size)
        memcpy(info.value, bytes, size);
    if (info.size_ret)
        *info.size_ret = size;
    return CL_SUCCESS;
}

cl_int icd_info_string(struct icd_info info, const char *text)
{
    return icd_info_bytes(info, text, strlen(text) + 1);
}

cl_int icd_info_uint(struct icd_info info, cl_uint value)
{
    return icd_info_bytes(info, &value, sizeof value);
}

cl_int icd_info_ulong(struct icd_info info, cl_ulong value)
{
    return icd_info_bytes(info, &value, sizeof value);
}

cl_int icd_info_size(struct icd_info info, size_t value)
{
    return icd_info_bytes(info, &value, sizeof value);
}

cl_int icd_info_pointer(struct icd_info info, const void *value)
{
    return icd_info_bytes(info, (const void *)&value, sizeof value);
}

cl_int icd_info_unknown(const char *object, cl_uint name)
{
    return icd_error(CL_INVALID_VALUE, "param_name 0x%04x is not a %s query", name, object);
}
