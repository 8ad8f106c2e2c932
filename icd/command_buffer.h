// cl_khr_command_buffer and its mutable dispatch.
//
// Recording goes through the ordinary clEnqueue* function, on a stand-in queue that keeps the
// command. A replay copies those commands byte for byte, and so repeats no check or look-up.
//
// Older headers declare these entry points with other parameters, so here they have our own names.
#pragma once

#include "icd/queue.h"
#include "icd/range.h"

#define COMMAND_BUFFER_MUTABLE_FIELDS                                                              \
    (CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR |                 \
     CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR |                      \
     CL_MUTABLE_DISPATCH_EXEC_INFO_KHR)

// Up to two names, each with its value.
struct property_pairs {
    cl_properties list[5];
    size_t size; // in bytes
    cl_properties values[2];
};

struct recorded_command {
    struct command *command;         // never submitted
    cl_mutable_command_khr dispatch; // NULL unless it is a launch
};

// Threads may record at once. The specification lets no call run beside an update.
struct _cl_command_buffer_khr {
    struct icd_object object;
    cl_command_queue queue;
    struct property_pairs properties;
    bool is_mutable;
    bool keeps_group_count;           // every launch asserts that it will get no more groups
    _Atomic cl_uint incomplete_count; // launches that lack an argument
    // The lock in command_buffer.c guards changes to the rest, which end once it is finalized.
    atomic_bool finalized;
    _Atomic cl_uint count;
    cl_uint capacity;
    struct recorded_command *commands;
};

// What every clCommand* call has in common.
struct recording {
    cl_command_buffer_khr buffer;
    cl_command_queue queue;
    const cl_properties *properties;
    cl_uint wait_count;
    const cl_sync_point_khr *wait_list;
    cl_sync_point_khr *sync_point;
    cl_mutable_command_khr *handle;
};

// Reads a list that may have each of two names once. `pairs->values` holds the defaults.
cl_int command_buffer_read_pairs(const cl_properties *list, cl_properties first,
                                 cl_properties second, struct property_pairs *pairs);

// Checks all but the properties and the handle.
cl_int command_buffer_begin(const struct recording *recording);

// Takes the command, even when it fails. `index` gets its place, and may be NULL.
cl_int command_buffer_append(const struct recording *recording, struct recorded_command command,
                             cl_uint *index);

void command_buffer_destroy_dispatch(cl_mutable_command_khr dispatch);

#define RECORDING_HEAD                                                                             \
    cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties
#define RECORDING_TAIL                                                                             \
    cl_uint wait_count, const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,         \
        cl_mutable_command_khr *handle
#define RECORDING {buffer, queue, properties, wait_count, wait_list, sync_point, handle}

cl_int command_buffer_barrier(RECORDING_HEAD, RECORDING_TAIL);
cl_int command_buffer_copy(RECORDING_HEAD, cl_mem source, cl_mem target, size_t source_offset,
                           size_t target_offset, size_t size, RECORDING_TAIL);
cl_int command_buffer_copy_rect(RECORDING_HEAD, cl_mem source, cl_mem target,
                                const size_t *source_origin, const size_t *target_origin,
                                const size_t *region, size_t source_row_pitch,
                                size_t source_slice_pitch, size_t target_row_pitch,
                                size_t target_slice_pitch, RECORDING_TAIL);
cl_int command_buffer_copy_to_image(RECORDING_HEAD, cl_mem source, cl_mem target,
                                    size_t source_offset, const size_t *target_origin,
                                    const size_t *region, RECORDING_TAIL);
cl_int command_buffer_copy_image(RECORDING_HEAD, cl_mem source, cl_mem target,
                                 const size_t *source_origin, const size_t *target_origin,
                                 const size_t *region, RECORDING_TAIL);
cl_int command_buffer_copy_from_image(RECORDING_HEAD, cl_mem source, cl_mem target,
                                      const size_t *source_origin, const size_t *region,
                                      size_t target_offset, RECORDING_TAIL);
cl_int command_buffer_fill(RECORDING_HEAD, cl_mem target, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, RECORDING_TAIL);
cl_int command_buffer_fill_image(RECORDING_HEAD, cl_mem target, const void *colour,
                                 const size_t *origin, const size_t *region, RECORDING_TAIL);
cl_int command_buffer_svm_copy(RECORDING_HEAD, void *target, const void *source, size_t size,
                               RECORDING_TAIL);
cl_int command_buffer_svm_fill(RECORDING_HEAD, void *target, const void *pattern,
                               size_t pattern_size, size_t size, RECORDING_TAIL);
cl_int command_buffer_launch(RECORDING_HEAD, cl_kernel kernel, cl_uint work_dim,
                             const size_t *global_offset, const size_t *global_size,
                             const size_t *local_size, RECORDING_TAIL);
cl_int command_buffer_update(cl_command_buffer_khr buffer, cl_uint count, const cl_uint *types,
                             const void **configs);

#define COMMAND_BUFFER_FUNCTIONS(X)                                                                \
    X(clCreateCommandBufferKHR, clCreateCommandBufferKHR)                                          \
    X(clFinalizeCommandBufferKHR, clFinalizeCommandBufferKHR)                                      \
    X(clRetainCommandBufferKHR, clRetainCommandBufferKHR)                                          \
    X(clReleaseCommandBufferKHR, clReleaseCommandBufferKHR)                                        \
    X(clEnqueueCommandBufferKHR, clEnqueueCommandBufferKHR)                                        \
    X(clGetCommandBufferInfoKHR, clGetCommandBufferInfoKHR)                                        \
    X(clGetMutableCommandInfoKHR, clGetMutableCommandInfoKHR)                                      \
    X(clCommandBarrierWithWaitListKHR, command_buffer_barrier)                                     \
    X(clCommandCopyBufferKHR, command_buffer_copy)                                                 \
    X(clCommandCopyBufferRectKHR, command_buffer_copy_rect)                                        \
    X(clCommandCopyBufferToImageKHR, command_buffer_copy_to_image)                                 \
    X(clCommandCopyImageKHR, command_buffer_copy_image)                                            \
    X(clCommandCopyImageToBufferKHR, command_buffer_copy_from_image)                               \
    X(clCommandFillBufferKHR, command_buffer_fill)                                                 \
    X(clCommandFillImageKHR, command_buffer_fill_image)                                            \
    X(clCommandSVMMemcpyKHR, command_buffer_svm_copy)                                              \
    X(clCommandSVMMemFillKHR, command_buffer_svm_fill)                                             \
    X(clCommandNDRangeKernelKHR, command_buffer_launch)                                            \
    X(clUpdateMutableCommandsKHR, command_buffer_update)
