// Runs each case at a usual size and at ten times that, and prints how time and memory grow. Exits
// with 1 if either grows clearly faster than the size. Arguments name the cases to run.
#include "bench/meters.h"

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Linear is 10 and quadratic 100. The larger size also falls out of the CPU's caches.
#define WORST_GROWTH 25
#define LEAST_MEBIBYTES 0.5 // below this, memory is noise
#define REPEATS 3

static const char count_source[] = "kernel void count(global int *sum) { atomic_inc(sum); }";

struct rig {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel count; // adds 1 to its argument
    cl_mem counter;
    long salt; // makes a source new to the cache
};

struct cost {
    double seconds;
    double mebibytes;
};

static void require(bool holds, const char *text)
{
    if (holds)
        return;
    fprintf(stderr, "scaling: %s failed\n", text);
    _exit(2);
}

#define REQUIRE(condition) require((condition), #condition)
#define CALL(call) require((call) == CL_SUCCESS, #call)

static double peak_mebibytes(void)
{
    return (double)peak_memory() / (1 << 20);
}

static cl_command_queue new_queue(const struct rig *rig, bool in_order)
{
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
                                        in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    return clCreateCommandQueueWithProperties(rig->context, rig->device, properties, NULL);
}

static cl_program build(const struct rig *rig, const char *source)
{
    cl_program program = clCreateProgramWithSource(rig->context, 1, &source, NULL, NULL);
    CALL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_event launch(cl_command_queue queue, cl_kernel kernel, cl_event after)
{
    cl_event event;
    CALL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, after != NULL,
                                after ? &after : NULL, &event));
    return event;
}

static void take_count(const struct rig *rig, cl_mem buffer, int expected)
{
    int value;
    CALL(clEnqueueReadBuffer(rig->queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
    REQUIRE(value == expected);
    CALL(clEnqueueWriteBuffer(rig->queue, buffer, CL_TRUE, 0, sizeof value, &(int){0}, 0, NULL,
                              NULL));
}

static struct rig open_rig(bool on_sub_device, long salt)
{
    struct rig rig = {.salt = salt};
    cl_platform_id platform;
    CALL(clGetPlatformIDs(1, &platform, NULL));
    CALL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &rig.device, NULL));
    // A device of one compute unit has no parts, and stands for its own.
    cl_device_partition_property one_unit[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    if (on_sub_device)
        clCreateSubDevices(rig.device, one_unit, 1, &rig.device, NULL);
    rig.context = clCreateContext(NULL, 1, &rig.device, NULL, NULL, NULL);
    rig.queue = new_queue(&rig, true);
    rig.count = clCreateKernel(build(&rig, count_source), "count", NULL);
    rig.counter = clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, sizeof(int), &(int){0}, NULL);
    CALL(clSetKernelArg(rig.count, 0, sizeof(cl_mem), &rig.counter));
    CALL(clReleaseEvent(launch(rig.queue, rig.count, NULL)));
    take_count(&rig, rig.counter, 1);
    return rig;
}

// ---- Queue depth. A user event holds everything back until all is enqueued.

static void fill_and_drain(const struct rig *rig, int size, int queue_count, bool in_order,
                           bool chained)
{
    cl_command_queue *queues = calloc(queue_count, sizeof(cl_command_queue));
    cl_event *events = calloc(size, sizeof(cl_event));
    cl_event gate = clCreateUserEvent(rig->context, NULL), all;
    for (int i = 0; i < queue_count; i++)
        queues[i] = new_queue(rig, in_order);
    for (int i = 0; i < size; i++)
        events[i] =
            launch(queues[i % queue_count], rig->count, chained && i ? events[i - 1] : gate);
    CALL(clEnqueueMarkerWithWaitList(rig->queue, size, events, &all));
    CALL(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int i = 0; i < queue_count; i++)
        CALL(clFinish(queues[i]) | clReleaseCommandQueue(queues[i]));
    take_count(rig, rig->counter, size);
    for (int i = 0; i < size; i++)
        CALL(clReleaseEvent(events[i]));
    CALL(clReleaseEvent(gate) | clReleaseEvent(all));
    free(events);
    free(queues);
}

static void in_order(const struct rig *rig, int size)
{
    fill_and_drain(rig, size, 1, true, false);
}

static void out_of_order(const struct rig *rig, int size)
{
    fill_and_drain(rig, size, 1, false, false);
}

static void chain_of_events(const struct rig *rig, int size)
{
    fill_and_drain(rig, size, 4, false, true);
}

static void many_queues(const struct rig *rig, int size)
{
    fill_and_drain(rig, size, size / 10, true, false);
}

// ---- Live memory objects. Each is used once, and they go in the order in which they came.

static void use_and_release(const struct rig *rig, cl_mem *buffers, int size)
{
    for (int i = 0; i < size; i++) {
        CALL(clEnqueueFillBuffer(rig->queue, buffers[i], &i, sizeof i, 0, sizeof i, 0, NULL, NULL));
        CALL(clSetKernelArg(rig->count, 0, sizeof(cl_mem), &buffers[i]));
        CALL(clReleaseEvent(launch(rig->queue, rig->count, NULL)));
    }
    for (int i = 0; i < size; i++) {
        take_count(rig, buffers[i], i + 1);
        CALL(clReleaseMemObject(buffers[i]));
    }
    free(buffers);
}

static void buffers(const struct rig *rig, int size)
{
    cl_mem *made = calloc(size, sizeof(cl_mem));
    for (int i = 0; i < size; i++)
        made[i] = clCreateBuffer(rig->context, 0, 4 + i % 64 * 64, NULL, NULL);
    use_and_release(rig, made, size);
}

// Of 1.1 MB, too large to share a slab. Only the first page of each is touched.
static void large_buffers(const struct rig *rig, int size)
{
    cl_mem *made = calloc(size, sizeof(cl_mem));
    for (int i = 0; i < size; i++)
        REQUIRE(made[i] = clCreateBuffer(rig->context, 0, 1100000, NULL, NULL));
    use_and_release(rig, made, size);
    // Or the pool would keep all of the smaller number, and only the larger would pay to unmap.
    cl_platform_id platform;
    CALL(clGetPlatformIDs(1, &platform, NULL));
    cl_int (*trim)(cl_context, size_t) =
        clGetExtensionFunctionAddressForPlatform(platform, "clTrimPoolWEFT");
    if (trim)
        CALL(trim(rig->context, 0));
}

static void sub_buffers(const struct rig *rig, int size)
{
    cl_mem *made = calloc(size, sizeof(cl_mem));
    cl_mem whole = clCreateBuffer(rig->context, 0, (size_t)size * 128, NULL, NULL);
    for (int i = 0; i < size; i++)
        made[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){(size_t)i * 128, 128}, NULL);
    CALL(clReleaseMemObject(whole));
    use_and_release(rig, made, size);
}

static void shared_allocations(const struct rig *rig, int size)
{
    int **made = calloc(size, sizeof *made);
    for (int i = 0; i < size; i++) {
        REQUIRE(made[i] = clSVMAlloc(rig->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 256, 0));
        *made[i] = i;
        CALL(clSetKernelArgSVMPointer(rig->count, 0, made[i]));
        CALL(clReleaseEvent(launch(rig->queue, rig->count, NULL)));
    }
    CALL(clFinish(rig->queue));
    for (int i = 0; i < size; i++) {
        REQUIRE(*made[i] == i + 1);
        clSVMFree(rig->context, made[i]);
    }
    free(made);
}

static void maps_of_one_buffer(const struct rig *rig, int size)
{
    void **made = calloc(size, sizeof *made);
    cl_mem whole = clCreateBuffer(rig->context, 0, (size_t)size * 128, NULL, NULL);
    for (int i = 0; i < size; i++)
        REQUIRE(made[i] = clEnqueueMapBuffer(rig->queue, whole, CL_TRUE, CL_MAP_WRITE,
                                             (size_t)i * 128, 128, 0, NULL, NULL, NULL));
    for (int i = 0; i < size; i++)
        CALL(clEnqueueUnmapMemObject(rig->queue, whole, made[i], 0, NULL, NULL));
    CALL(clFinish(rig->queue) | clReleaseMemObject(whole));
    free(made);
}

// ---- Kernels in a program

static void build_and_launch(const struct rig *rig, int size, int launches)
{
    char *source;
    size_t length;
    FILE *text = open_memstream(&source, &length);
    for (int i = 0; i < size; i++)
        fprintf(text, "kernel void k%d(global int *sum) { *sum += *sum == -%ld ? 0 : %d; }\n", i,
                rig->salt, i);
    fclose(text);
    cl_program program = build(rig, source);
    for (int i = 0; i < size; i++) {
        char name[16];
        snprintf(name, sizeof name, "k%d", i);
        cl_kernel kernel = clCreateKernel(program, name, NULL);
        CALL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &rig->counter));
        if (i < launches)
            CALL(clReleaseEvent(launch(rig->queue, kernel, NULL)));
        CALL(clReleaseKernel(kernel));
    }
    take_count(rig, rig->counter, launches * (launches - 1) / 2);
    CALL(clReleaseProgram(program));
    free(source);
}

static void build_only(const struct rig *rig, int size)
{
    build_and_launch(rig, size, 1);
}

static void launch_all(const struct rig *rig, int size)
{
    build_and_launch(rig, size, size);
}

// ---- Loaded kernels. Each program loads its own copy of the code, which comes from the cache.

static void loaded_kernels(const struct rig *rig, int size)
{
    cl_kernel *made = calloc(size, sizeof(cl_kernel));
    for (int i = 0; i < size; i++) {
        cl_program program = build(rig, count_source);
        made[i] = clCreateKernel(program, "count", NULL);
        CALL(clSetKernelArg(made[i], 0, sizeof(cl_mem), &rig->counter));
        CALL(clReleaseEvent(launch(rig->queue, made[i], NULL)) | clReleaseProgram(program));
    }
    take_count(rig, rig->counter, size);
    for (int i = 0; i < size; i++)
        CALL(clReleaseKernel(made[i]));
    free(made);
}

// ---- Measuring

static const struct scaling_case {
    const char *name;
    void (*run)(const struct rig *rig, int size);
    int size;
    bool on_sub_device;
    bool compiles; // it runs once, on a source that is new
} cases[] = {
    {.name = "in_order", in_order, 10000},
    {.name = "out_of_order", out_of_order, 10000},
    {.name = "sub_device", out_of_order, 3000, .on_sub_device = true},
    {.name = "chain_of_events", chain_of_events, 10000},
    {.name = "many_queues", many_queues, 10000},
    {.name = "sub_device_queues", many_queues, 10000, .on_sub_device = true},
    {.name = "buffers", buffers, 10000},
    {.name = "large_buffers", large_buffers, 4000},
    {.name = "sub_buffers", sub_buffers, 10000},
    {.name = "shared_allocations", shared_allocations, 10000},
    {.name = "maps_of_one_buffer", maps_of_one_buffer, 3000},
    {.name = "kernels_built", build_only, 400, .compiles = true},
    {.name = "kernels_launched", launch_all, 50, .compiles = true},
    {.name = "kernels_from_cache", launch_all, 50},
    {.name = "loaded_kernels", loaded_kernels, 2000},
};

// In a process of its own, so that its peak memory is its own.
static struct cost measure_once(const struct scaling_case *subject, int size, long salt)
{
    struct cost *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        struct rig rig = open_rig(subject->on_sub_device, salt + size);
        // Starts the compiler, which would otherwise count for the smaller size as for the larger.
        if (subject->compiles)
            build_only(&rig, 1);
        struct cost before = {now(), peak_mebibytes()};
        subject->run(&rig, size);
        *shared = (struct cost){now() - before.seconds, peak_mebibytes() - before.mebibytes};
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    require(status == 0, subject->name);
    struct cost cost = *shared;
    munmap(shared, sizeof *shared);
    return cost;
}

static struct cost measure(const struct scaling_case *subject, int size, long salt)
{
    struct cost best = measure_once(subject, size, salt);
    for (int i = 1; i < REPEATS && !subject->compiles; i++) {
        struct cost cost = measure_once(subject, size, salt);
        if (cost.seconds < best.seconds)
            best = cost;
    }
    return best;
}

static bool is_linear(const struct scaling_case *subject, long salt)
{
    struct cost small = measure(subject, subject->size, salt);
    struct cost large = measure(subject, 10 * subject->size, salt);
    double time_growth = large.seconds / small.seconds;
    double memory_growth =
        large.mebibytes / (small.mebibytes > LEAST_MEBIBYTES ? small.mebibytes : LEAST_MEBIBYTES);
    bool linear = time_growth <= WORST_GROWTH && memory_growth <= WORST_GROWTH;
    printf("%-20s %6d %9.1f %9.1f %6.1fx %9.1f %9.1f %6.1fx%s\n", subject->name, subject->size,
           small.seconds * 1e3, large.seconds * 1e3, time_growth, small.mebibytes, large.mebibytes,
           memory_growth, linear ? "" : "  superlinear");
    fflush(stdout);
    return linear;
}

static bool is_chosen(const char *name, char **names)
{
    bool chosen = !*names;
    for (; *names; names++)
        chosen |= !strcmp(*names, name);
    return chosen;
}

int main(int argc, char **argv)
{
    long salt = time(NULL) % 100000 * 10000;
    int linear = 0, run = 0;
    printf("%-20s %6s %9s %9s %7s %9s %9s %7s\n", "case", "size", "ms", "at 10x", "growth", "MiB",
           "at 10x", "growth");
    fflush(stdout);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (is_chosen(cases[i].name, argv + 1)) {
            linear += is_linear(&cases[i], salt);
            run++;
        }
    }
    require(run >= argc - 1, "finding every case that was named");
    return linear != run;
}
