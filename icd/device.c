#include "icd/device.h"

#include "memory/allocation.h"
#include "memory/pool.h"
#include "support/clock.h"
#include "support/cpu.h"
#include "support/log.h"
#include "support/settings.h"

#include <pthread.h>

static struct _cl_device_id root;
static cl_device_type type;

static void create_root(void)
{
    static const char *const names[] = {"cpu", "gpu", "accelerator", NULL};
    static const cl_device_type types[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
                                           CL_DEVICE_TYPE_ACCELERATOR};
    type = types[settings_choice("WEFT_DEVICE_TYPE", names, 0)];
    icd_object_init(&root.object, ICD_DEVICE, NULL);
    root.workers = (struct worker_range){0, machine_worker_count()};
    pool_set_idle_limit(machine_memory_size() / 4);
}

cl_device_id device_root(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_root);
    return &root;
}

cl_device_type device_type(void)
{
    device_root();
    return type;
}

cl_ulong device_max_allocation(void)
{
    return machine_memory_size() / 2 / ALLOCATION_ALIGNMENT * ALLOCATION_ALIGNMENT;
}

cl_ulong device_timer_resolution(void)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (cl_ulong)resolution.tv_sec * CLOCK_SECOND + (cl_ulong)resolution.tv_nsec;
}

static void report_old_cpu(void)
{
    log_failure("Weft offers no device: kernels need %s, which this CPU lacks", cpu_get()->lacks);
}

cl_int device_match_type(cl_device_type types)
{
    const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                 CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (types != CL_DEVICE_TYPE_ALL && (!types || (types & ~known)))
        return icd_error(CL_INVALID_DEVICE_TYPE, "device_type 0x%lx is not valid", types);
    if (!(types & (device_type() | CL_DEVICE_TYPE_DEFAULT)))
        return icd_error(CL_DEVICE_NOT_FOUND,
                         "Weft has no device of type 0x%lx (WEFT_DEVICE_TYPE changes its type)",
                         types);
    if (cpu_get()->lacks) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, report_old_cpu);
        return icd_error(CL_DEVICE_NOT_FOUND, "this CPU lacks %s", cpu_get()->lacks);
    }
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    if (platform && !icd_is(platform, ICD_PLATFORM))
        return icd_invalid(platform, ICD_PLATFORM);
    if (devices ? num_entries == 0 : !num_devices)
        return icd_error(CL_INVALID_VALUE, "there is no room for the devices or their number");
    cl_int code = device_match_type(device_type);
    if (devices && code == CL_SUCCESS)
        *devices = device_root();
    if (num_devices && code != CL_INVALID_DEVICE_TYPE)
        *num_devices = code == CL_SUCCESS;
    return code;
}

cl_int clRetainDevice(cl_device_id device)
{
    return device == &root ? CL_SUCCESS : icd_retain(device, ICD_DEVICE);
}

cl_int clReleaseDevice(cl_device_id device)
{
    return device == &root ? CL_SUCCESS : icd_release(device, ICD_DEVICE);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
    if (!icd_is(device, ICD_DEVICE))
        return icd_invalid(device, ICD_DEVICE);
    if (!host_timestamp)
        return icd_error(CL_INVALID_VALUE, "host_timestamp is NULL");
    *host_timestamp = clock_now();
    return CL_SUCCESS;
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp,
                               cl_ulong *host_timestamp)
{
    cl_int code = clGetHostTimer(device, host_timestamp);
    if (code != CL_SUCCESS)
        return code;
    if (!device_timestamp)
        return icd_error(CL_INVALID_VALUE, "device_timestamp is NULL");
    *device_timestamp = *host_timestamp;
    return CL_SUCCESS;
}
