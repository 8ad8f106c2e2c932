// A worker that is refused its thread looks busy until the refusal comes back. Work that was left
// to it meanwhile must still run.
#include "tests/api/rig.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { COUNT = 1 << 20, PARTS = 3 };
static atomic_bool refuses, is_refusing, may_refuse;

// The names of the parameters are reserved in the C library's header.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int pthread_create(pthread_t *thread,
                                                          const pthread_attr_t *attributes,
                                                          void *(*function)(void *), void *argument)
{
    if (!refuses)
        return ((__typeof__(pthread_create) *)dlsym(RTLD_NEXT, "pthread_create"))(
            thread, attributes, function, argument);
    is_refusing = true;
    while (gettid() != getpid() && !may_refuse)
        usleep(100);
    return EAGAIN;
}

static cl_event launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer)
{
    cl_event event = NULL;
    SET_ARGUMENT(kernel, 0, buffer);
    CHECK_CL(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, 0, NULL, &event));
    CHECK_CL(clFlush(queue));
    return event;
}

// A wait would help, and so start no worker.
static void poll_until_complete(cl_event event)
{
    while (rig_status(event) > CL_COMPLETE)
        usleep(100);
    CHECK_EQUAL(rig_end(event), CL_COMPLETE);
}

CHILD_TEST(refusal)
{
    const char *source = "kernel void add(global int *a) { a[get_global_id(0)]++; }";
    cl_device_id devices[PARTS + 1] = {[PARTS] = harness_device()};
    CHECK_CL(clCreateSubDevices(devices[PARTS],
                                (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0},
                                PARTS, devices, NULL));
    cl_context context = clCreateContext(NULL, PARTS + 1, devices, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK_CL(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "add", NULL);
    cl_command_queue queues[PARTS + 1];
    cl_mem buffers[PARTS + 1];
    for (int i = 0; i <= PARTS; i++) {
        queues[i] = clCreateCommandQueue(context, devices[i], 0, NULL);
        buffers[i] = clCreateBuffer(context, 0, COUNT * sizeof(int), NULL, NULL);
    }
    for (int i = 0; i < PARTS - 1; i++)
        poll_until_complete(launch(queues[i], kernel, buffers[i]));
    usleep(10000); // until both are idle
    alarm(60);
    refuses = true;
    cl_event on_all = launch(queues[PARTS], kernel, buffers[PARTS]);
    while (!is_refusing)
        usleep(100);
    cl_event on_last = launch(queues[PARTS - 1], kernel, buffers[PARTS - 1]);
    may_refuse = true;
    CHECK_EQUAL(rig_end(on_last), CL_COMPLETE);
    CHECK_EQUAL(rig_end(on_all), CL_COMPLETE);
}

TEST(work_for_a_worker_that_never_starts_is_not_lost)
{
    harness_check_child("refusal", (const char *[]){"WEFT_THREADS=3", NULL});
}
