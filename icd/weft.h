// The entry points of Weft's own extensions.
#pragma once

#include "icd/api.h"

#include <CL/cl_weft.h>

#define WEFT_FUNCTIONS(X)                                                                          \
    X(clGetEventFailureWEFT)                                                                       \
    X(clGetMemObjectFailureWEFT)                                                                   \
    X(clGetPointerFailureWEFT)                                                                     \
    X(clGetCommandQueueFailuresWEFT)                                                               \
    X(clGetFailureInfoWEFT)                                                                        \
    X(clRetainFailureWEFT)                                                                         \
    X(clReleaseFailureWEFT)                                                                        \
    X(clEnqueueNDRangeKernelIndirectWEFT)                                                          \
    X(clCreateViewWEFT)                                                                            \
    X(clGetViewBytesWEFT)                                                                          \
    X(clGetViewWritableBytesWEFT)                                                                  \
    X(clRetainViewWEFT)                                                                            \
    X(clReleaseViewWEFT)                                                                           \
    X(clGetPoolInfoWEFT)                                                                           \
    X(clTrimPoolWEFT)                                                                              \
    X(clSetPoolModeWEFT)

#define WEFT_DECLARE(name) name##_t name;
WEFT_FUNCTIONS(WEFT_DECLARE)
