// Preloaded into any OpenCL program, this times its kernels by their profiling events. It appends a
// line of "NAME SECONDS" for each kernel to the file that KERNEL_CLOCK_FILE names. A launch that
// fails counts under the name "!failed".
//
// Many benchmarks insist on a GPU, so the program is handed a device of whatever type there is.
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOADER(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { MAX_PROPERTIES = 32, LAUNCHES_EACH_HARVEST = 256 };

struct total {
    struct total *next;
    double seconds;
    char name[256];
};

struct launch {
    struct launch *next;
    cl_event event;
    struct total *total;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct total *totals;
static struct launch *oldest, **after_newest = &oldest;
static unsigned long launches;
static bool has_failed;

static struct total *total_of(cl_kernel kernel)
{
    struct total wanted = {.next = totals};
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof wanted.name, wanted.name, NULL);
    for (struct total *total = totals; total; total = total->next)
        if (!strcmp(total->name, wanted.name))
            return total;
    if (!(totals = malloc(sizeof *totals)))
        abort();
    *totals = wanted;
    return totals;
}

// Returns whether the launch has ended. Waiting for it would change what is being timed.
static bool account_for(const struct launch *launch)
{
    cl_int status = CL_INVALID_EVENT;
    cl_ulong start, end;
    clGetEventInfo(launch->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    if (status > CL_COMPLETE)
        return false;
    if (status ||
        clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_START, 8, &start, NULL) ||
        clGetEventProfilingInfo(launch->event, CL_PROFILING_COMMAND_END, 8, &end, NULL))
        has_failed = true;
    else
        launch->total->seconds += (double)(end - start) * 1e-9;
    return true;
}

static void harvest(void)
{
    while (oldest && account_for(oldest)) {
        struct launch *launch = oldest;
        if (!(oldest = launch->next))
            after_newest = &oldest;
        clReleaseEvent(launch->event);
        free(launch);
    }
}

static void report(void)
{
    pthread_mutex_lock(&lock);
    for (const struct launch *launch = oldest; launch; launch = launch->next)
        account_for(launch);
    const char *path = getenv("KERNEL_CLOCK_FILE");
    FILE *file = fopen(path ? path : "/dev/stderr", "a");
    if (file) {
        for (const struct total *total = totals; total; total = total->next)
            fprintf(file, "%s %.9f\n", total->name, total->seconds);
        fputs(has_failed ? "!failed 0\n" : "", file);
        fclose(file);
    }
    pthread_mutex_unlock(&lock);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    static __typeof__(&clEnqueueNDRangeKernel) _Atomic enqueue;
    if (!enqueue)
        enqueue = LOADER(clEnqueueNDRangeKernel);
    cl_event ours;
    cl_int status = enqueue(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                            local_work_size, num_events_in_wait_list, event_wait_list, &ours);
    if (status)
        return status;
    if (event)
        clRetainEvent(*event = ours);
    struct launch *launch = malloc(sizeof *launch);
    if (!launch)
        abort();
    pthread_mutex_lock(&lock);
    // Handlers run in reverse, so this one comes before any that the driver has.
    if (!launches)
        atexit(report);
    *launch = (struct launch){NULL, ours, total_of(kernel)};
    *after_newest = launch;
    after_newest = &launch->next;
    if (++launches % LAUNCHES_EACH_HARVEST == 0)
        harvest();
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    return LOADER(clCreateCommandQueue)(context, device, properties | CL_QUEUE_PROFILING_ENABLE,
                                        errcode_ret);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties,
                                                    cl_int *errcode_ret)
{
    cl_queue_properties all[MAX_PROPERTIES] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
    for (unsigned count = 2; properties && *properties && count < MAX_PROPERTIES - 2;
         properties += 2) {
        if (properties[0] == CL_QUEUE_PROPERTIES) {
            all[1] |= properties[1];
        } else {
            all[count++] = properties[0];
            all[count++] = properties[1];
        }
    }
    return LOADER(clCreateCommandQueueWithProperties)(context, device, all, errcode_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)device_type;
    return LOADER(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, num_entries, devices, num_devices);
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
                                   cl_device_type device_type,
                                   void (*pfn_notify)(const char *, const void *, size_t, void *),
                                   void *user_data, cl_int *errcode_ret)
{
    (void)device_type;
    return LOADER(clCreateContextFromType)(properties, CL_DEVICE_TYPE_ALL, pfn_notify, user_data,
                                           errcode_ret);
}
