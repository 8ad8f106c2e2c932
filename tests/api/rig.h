// What the runtime's tests share: a context that counts its reports, and kernels that can fail.
#pragma once

#include "tests/harness/harness.h"

#include <CL/cl_weft.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXTENSION(name)                                                                            \
    ((name##_fn)clGetExtensionFunctionAddressForPlatform(harness_platform(), #name))
#define WAIT_LIST_ERROR CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST

enum { ITEMS = 256, BYTES = ITEMS * sizeof(int) };

// Each kernel takes (out, in, fault). A `fault` of 1 makes it write far outside `out`.
static const char rig_source[] =
    "#define KERNEL(name) kernel void name(global int *out, global const int *in, long fault)\n"
    "#define ID get_global_id(0)\n"
    "#define OUT out[ID + (fault << 45)]\n"
    "KERNEL(increment) { OUT = in[ID] + 1; }\n"
    "KERNEL(accumulate) { OUT = out[ID] + in[ID]; }\n";

struct rig {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    atomic_int reports;
    char last_report[1024];
    atomic_flag busy;
};

static inline void rig_notify(const char *message, const void *details, size_t size, void *data)
{
    (void)details, (void)size;
    struct rig *rig = data;
    if (!atomic_flag_test_and_set(&rig->busy)) {
        snprintf(rig->last_report, sizeof rig->last_report, "%s", message);
        atomic_flag_clear(&rig->busy);
    }
    rig->reports++;
}

static inline cl_command_queue rig_queue(struct rig *rig, cl_command_queue_properties properties)
{
    cl_int code;
    cl_command_queue queue =
        clCreateCommandQueue(rig->context, harness_device(), properties, &code);
    CHECK_CL(code);
    return queue;
}

static inline struct rig *rig_open_with(const char *source, const char *options)
{
    struct rig *rig = calloc(1, sizeof *rig);
    cl_device_id device = harness_device();
    rig->context = clCreateContext(NULL, 1, &device, rig_notify, rig, NULL);
    rig->queue = rig_queue(rig, 0);
    rig->program = clCreateProgramWithSource(rig->context, 1, &source, NULL, NULL);
    if (clBuildProgram(rig->program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
        harness_abandon("%s", harness_build_log(rig->program));
    return rig;
}

static inline struct rig *rig_open(void)
{
    return rig_open_with(rig_source, NULL);
}

static inline void rig_close(struct rig *rig)
{
    CHECK_CL(clFinish(rig->queue));
    CHECK_CL(clReleaseCommandQueue(rig->queue));
    CHECK_CL(clReleaseProgram(rig->program));
    CHECK_CL(clReleaseContext(rig->context));
    free(rig);
}

static inline void rig_fill(cl_command_queue queue, cl_mem buffer, int value, size_t offset,
                            size_t size)
{
    CHECK_CL(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, offset, size, 0, NULL, NULL));
}

// A buffer of ITEMS integers, all `value`.
static inline cl_mem rig_buffer(struct rig *rig, int value)
{
    int values[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        values[i] = value;
    return clCreateBuffer(rig->context, CL_MEM_COPY_HOST_PTR, BYTES, values, NULL);
}

static inline cl_kernel rig_kernel(struct rig *rig, const char *name, cl_mem out, cl_mem in,
                                   cl_long fault)
{
    cl_int code;
    cl_kernel kernel = clCreateKernel(rig->program, name, &code);
    CHECK_CL(code);
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof out, &out));
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof in, &in));
    CHECK_CL(clSetKernelArg(kernel, 2, sizeof fault, &fault));
    return kernel;
}

struct rig_launch {
    const char *name; // "increment" when NULL
    cl_mem out;
    cl_mem in;
    cl_long fault;
    size_t items;           // ITEMS when 0
    cl_event after;         // may be NULL
    cl_command_queue queue; // the rig's when NULL
};

static inline cl_event rig_enqueue(struct rig *rig, struct rig_launch launch)
{
    cl_kernel kernel =
        rig_kernel(rig, launch.name ?: "increment", launch.out, launch.in, launch.fault);
    size_t items = launch.items ?: ITEMS;
    cl_event event = NULL;
    CHECK_CL(clEnqueueNDRangeKernel(launch.queue ?: rig->queue, kernel, 1, NULL, &items, NULL,
                                    launch.after != NULL, launch.after ? &launch.after : NULL,
                                    &event));
    CHECK_CL(clReleaseKernel(kernel));
    return event;
}

#define LAUNCH(rig, ...) rig_enqueue((rig), (struct rig_launch){__VA_ARGS__})

static inline cl_int rig_status(cl_event event)
{
    cl_int status = CL_QUEUED;
    CHECK_CL(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

// Waits for the event, releases it, and returns its status.
static inline cl_int rig_end(cl_event event)
{
    cl_int code = clWaitForEvents(1, &event);
    cl_int status = rig_status(event);
    CHECK_CODE(code, status == CL_COMPLETE ? CL_SUCCESS : WAIT_LIST_ERROR);
    CHECK_CL(clReleaseEvent(event));
    return status;
}

#define RUN(rig, ...) rig_end(LAUNCH(rig, __VA_ARGS__))

// The integer at `index`, or the read's error code.
static inline int rig_peek(struct rig *rig, cl_mem buffer, size_t index)
{
    int value;
    cl_int code = clEnqueueReadBuffer(rig->queue, buffer, CL_TRUE, index * sizeof value,
                                      sizeof value, &value, 0, NULL, NULL);
    return code == CL_SUCCESS ? value : code;
}

// A number that describes a failure, which this releases. 0 when there is no failure.
static inline cl_ulong rig_failure_number(cl_failure_weft failure, cl_failure_info_weft name)
{
    cl_ulong value = 0;
    if (failure) {
        CHECK_CL(EXTENSION(clGetFailureInfoWEFT)(failure, name, sizeof value, &value, NULL));
        CHECK_CL(EXTENSION(clReleaseFailureWEFT)(failure));
    }
    return value;
}

static inline cl_failure_weft rig_event_failure(cl_event event)
{
    cl_failure_weft failure = NULL;
    clWaitForEvents(1, &event);
    CHECK_CL(EXTENSION(clGetEventFailureWEFT)(event, &failure));
    return failure;
}

static inline cl_failure_weft rig_range_failure(cl_mem buffer, size_t offset, size_t size)
{
    cl_failure_weft failure = NULL;
    CHECK_CL(EXTENSION(clGetMemObjectFailureWEFT)(buffer, offset, size, &failure));
    return failure;
}

static inline cl_ulong rig_event_root(cl_event event)
{
    return rig_failure_number(rig_event_failure(event), CL_FAILURE_ID_WEFT);
}

static inline cl_ulong rig_range_root(cl_mem buffer, size_t offset, size_t size)
{
    return rig_failure_number(rig_range_failure(buffer, offset, size), CL_FAILURE_ID_WEFT);
}

static inline void rig_release(const cl_mem *buffers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        CHECK_CL(clReleaseMemObject(buffers[i]));
}

#define RELEASE(...) rig_release((cl_mem[]){__VA_ARGS__}, COUNT_OF(((cl_mem[]){__VA_ARGS__})))
