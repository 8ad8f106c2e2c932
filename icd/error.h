// Every rejected call says why, in a sentence that WEFT_LOG prints:
//
//     return icd_error(CL_INVALID_VALUE, "offset %zu is past the buffer's end", offset);
//     return icd_null(errcode_ret, icd_error(CL_INVALID_VALUE, "size is 0"));
#pragma once

#include "icd/api.h"

void icd_log_error(cl_int code, const char *format, ...)
    __attribute__((cold, format(printf, 2, 3)));

// Evaluates to `code`, which must have no side effects. As a macro, it lets analysers see that.
#define icd_error(code, ...) (icd_log_error(code, __VA_ARGS__), (cl_int)(code))

static inline cl_int icd_no_memory(void)
{
    return icd_error(CL_OUT_OF_HOST_MEMORY, "the driver could not allocate memory");
}

// For entry points that return an object: stores `code` where the caller asked for it.
static inline void *icd_return(cl_int *errcode_ret, cl_int code, void *object)
{
    if (errcode_ret)
        *errcode_ret = code;
    return code == CL_SUCCESS ? object : NULL;
}

static inline void *icd_null(cl_int *errcode_ret, cl_int code)
{
    return icd_return(errcode_ret, code, NULL);
}
