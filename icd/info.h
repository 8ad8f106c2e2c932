// The one writer of clGet*Info answers:
//
//     struct icd_info info = {param_value_size, param_value, param_value_size_ret};
//     switch (param_name) {
//     case CL_KERNEL_NUM_ARGS:
//         return icd_info_uint(info, count);
//     default:
//         return icd_info_unknown("kernel", param_name);
//     }
#pragma once

#include "icd/api.h"

struct icd_info {
    size_t capacity;
    void *value;
    size_t *size_ret;
};

cl_int icd_info_bytes(struct icd_info info, const void *bytes, size_t size);
cl_int icd_info_string(struct icd_info info, const char *text);
cl_int icd_info_uint(struct icd_info info, cl_uint value); // also cl_int, cl_bool and enumerations
cl_int icd_info_ulong(struct icd_info info, cl_ulong value); // also bit fields
cl_int icd_info_size(struct icd_info info, size_t value);
cl_int icd_info_pointer(struct icd_info info, const void *value); // also handles
cl_int icd_info_unknown(const char *object, cl_uint name);
