// Carries a job out through cl_khr_command_buffer.
#include "bench/measure/runner.h"

static void *function_named(const struct device *device, const char *name)
{
    cl_platform_id platform;
    CALL(clGetDeviceInfo, device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    if (!function)
        bench_fail("the platform has no %s", name);
    return function;
}

#define FUNCTION(name) ((name##_fn)function_named(device, #name))

void replay_record(const struct device *device, struct job *job)
{
    cl_int code;
    job->recording = FUNCTION(clCreateCommandBufferKHR)(1, &device->queue, NULL, &code);
    device_check(code, "clCreateCommandBufferKHR");
    clCommandNDRangeKernelKHR_fn record = FUNCTION(clCommandNDRangeKernelKHR);
    for (int i = 0; i < job->repeats * job->step_count; i++) {
        const struct step *step = &job->steps[i % job->step_count];
        const size_t *global = step->global.size, *local = step->local.size;
        device_bind(device, job, step);
        CALL(record, job->recording, NULL, NULL, step->kernel->handle, range_dimensions(global),
             NULL, global, local[0] ? local : NULL, 0, NULL, NULL, NULL);
    }
    CALL(FUNCTION(clFinalizeCommandBufferKHR), job->recording);
    job->replay = FUNCTION(clEnqueueCommandBufferKHR);
    job->release_recording = FUNCTION(clReleaseCommandBufferKHR);
}
