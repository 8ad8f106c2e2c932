// Weft's extensions. Get each function from clGetExtensionFunctionAddressForPlatform, and call it
// through its _fn type. docs/extensions/ has a page for each extension.
#ifndef OPENCL_CL_WEFT_H_
#define OPENCL_CL_WEFT_H_

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- cl_weft_failure

#define cl_weft_failure 1

typedef struct _cl_failure_weft *cl_failure_weft;
typedef cl_uint cl_failure_info_weft;
typedef cl_uint cl_failure_kind_weft;

// cl_failure_kind_weft
#define CL_FAILURE_FAULT_WEFT 1
#define CL_FAILURE_BOUNDS_WEFT 2
#define CL_FAILURE_BARRIER_WEFT 3
#define CL_FAILURE_TIMEOUT_WEFT 4
#define CL_FAILURE_NO_MEMORY_WEFT 5
#define CL_FAILURE_CODE_GENERATION_WEFT 6
#define CL_FAILURE_ABANDONED_WEFT 7

// cl_failure_info_weft
#define CL_FAILURE_KIND_WEFT 1             // cl_failure_kind_weft
#define CL_FAILURE_MESSAGE_WEFT 2          // char[]
#define CL_FAILURE_ID_WEFT 3               // cl_ulong
#define CL_FAILURE_COMMAND_WEFT 4          // char[]
#define CL_FAILURE_SKIPPED_COUNT_WEFT 5    // cl_ulong
#define CL_FAILURE_SKIPPED_COMMANDS_WEFT 6 // char[]
#define CL_FAILURE_LINE_WEFT 7             // cl_uint
#define CL_FAILURE_ARGUMENT_WEFT 8         // cl_int
#define CL_FAILURE_OFFSET_WEFT 9           // cl_long
#define CL_FAILURE_WORK_ITEM_WEFT 10       // size_t[3], or empty

typedef cl_int clGetEventFailureWEFT_t(cl_event event, cl_failure_weft *failure);
typedef cl_int clGetMemObjectFailureWEFT_t(cl_mem memobj, size_t offset, size_t size,
                                           cl_failure_weft *failure);
typedef cl_int clGetPointerFailureWEFT_t(cl_context context, const void *pointer, size_t size,
                                         cl_failure_weft *failure);
typedef cl_int clGetCommandQueueFailuresWEFT_t(cl_command_queue queue, cl_bool drain,
                                               cl_uint num_entries, cl_failure_weft *failures,
                                               cl_uint *num_failures);
typedef cl_int clGetFailureInfoWEFT_t(cl_failure_weft failure, cl_failure_info_weft param_name,
                                      size_t param_value_size, void *param_value,
                                      size_t *param_value_size_ret);
typedef cl_int clRetainFailureWEFT_t(cl_failure_weft failure);
typedef cl_int clReleaseFailureWEFT_t(cl_failure_weft failure);

typedef clGetEventFailureWEFT_t *clGetEventFailureWEFT_fn;
typedef clGetMemObjectFailureWEFT_t *clGetMemObjectFailureWEFT_fn;
typedef clGetPointerFailureWEFT_t *clGetPointerFailureWEFT_fn;
typedef clGetCommandQueueFailuresWEFT_t *clGetCommandQueueFailuresWEFT_fn;
typedef clGetFailureInfoWEFT_t *clGetFailureInfoWEFT_fn;
typedef clRetainFailureWEFT_t *clRetainFailureWEFT_fn;
typedef clReleaseFailureWEFT_t *clReleaseFailureWEFT_fn;

// ---- cl_weft_indirect_launch

#define cl_weft_indirect_launch 1

typedef cl_int clEnqueueNDRangeKernelIndirectWEFT_t(
    cl_command_queue queue, cl_kernel kernel, cl_uint work_dim, const size_t *global_work_offset,
    const size_t *local_work_size, cl_mem counts, size_t counts_offset,
    cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event);

typedef clEnqueueNDRangeKernelIndirectWEFT_t *clEnqueueNDRangeKernelIndirectWEFT_fn;

// ---- cl_weft_read_view

#define cl_weft_read_view 1

typedef struct _cl_view_weft *cl_view_weft;
typedef cl_bitfield cl_view_flags_weft;

#define CL_VIEW_NO_COPY_WEFT (1 << 0)

typedef cl_view_weft clCreateViewWEFT_t(cl_command_queue queue, cl_mem buffer,
                                        cl_view_flags_weft flags, size_t offset, size_t size,
                                        cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_int *errcode_ret);
typedef const void *clGetViewBytesWEFT_t(cl_view_weft view, cl_int *errcode_ret);
typedef void *clGetViewWritableBytesWEFT_t(cl_view_weft view, cl_int *errcode_ret);
typedef cl_int clRetainViewWEFT_t(cl_view_weft view);
typedef cl_int clReleaseViewWEFT_t(cl_view_weft view);

typedef clCreateViewWEFT_t *clCreateViewWEFT_fn;
typedef clGetViewBytesWEFT_t *clGetViewBytesWEFT_fn;
typedef clGetViewWritableBytesWEFT_t *clGetViewWritableBytesWEFT_fn;
typedef clRetainViewWEFT_t *clRetainViewWEFT_fn;
typedef clReleaseViewWEFT_t *clReleaseViewWEFT_fn;

// ---- cl_weft_pool_control

#define cl_weft_pool_control 1

typedef cl_uint cl_pool_info_weft;
typedef cl_uint cl_pool_mode_weft;

// cl_pool_mode_weft
#define CL_POOL_MODE_DEFAULT_WEFT 0
#define CL_POOL_MODE_PERSISTENT_WEFT 1

// cl_pool_info_weft
#define CL_POOL_MODE_WEFT 1        // cl_pool_mode_weft
#define CL_POOL_ALLOCATIONS_WEFT 2 // cl_ulong, like the rest
#define CL_POOL_USED_BYTES_WEFT 3
#define CL_POOL_MAPPED_BYTES_WEFT 4
#define CL_POOL_IDLE_BYTES_WEFT 5
#define CL_POOL_PERSISTENT_BYTES_WEFT 6
#define CL_POOL_PEAK_MAPPED_BYTES_WEFT 7

typedef cl_int clGetPoolInfoWEFT_t(cl_context context, cl_pool_info_weft param_name,
                                   size_t param_value_size, void *param_value,
                                   size_t *param_value_size_ret);
typedef cl_int clTrimPoolWEFT_t(cl_context context, size_t idle_bytes_to_keep);
typedef cl_int clSetPoolModeWEFT_t(cl_context context, cl_pool_mode_weft mode);

typedef clGetPoolInfoWEFT_t *clGetPoolInfoWEFT_fn;
typedef clTrimPoolWEFT_t *clTrimPoolWEFT_fn;
typedef clSetPoolModeWEFT_t *clSetPoolModeWEFT_fn;

#ifdef __cplusplus
}
#endif

#endif
