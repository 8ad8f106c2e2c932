// Handles that outlive something: an object that a kernel names, a loader, or another thread's
// call.
#include "tests/api/rig.h"

#include <CL/cl_icd.h>
#include <CL/cl_weft_khronos.h>
#include <dlfcn.h>
#include <pthread.h>

// ---- Released arguments

static cl_int launch_one(struct rig *rig, cl_kernel kernel)
{
    cl_int code = clEnqueueTask(rig->queue, kernel, 0, NULL, NULL);
    CHECK_CL(clFinish(rig->queue));
    return code;
}

static void note_destruction(cl_mem memory, void *destroyed)
{
    (void)memory;
    *(atomic_bool *)destroyed = true;
}

TEST(a_kernel_does_not_keep_its_buffer_and_knows_that_it_is_gone)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    cl_kernel kernel = rig_kernel(rig, "increment", out, in, 0);
    cl_kernel clone = clCloneKernel(kernel, NULL);
    atomic_bool destroyed = false;
    CHECK_CL(clSetMemObjectDestructorCallback(in, note_destruction, &destroyed));
    RELEASE(in);
    CHECK(destroyed);

    in = rig_buffer(rig, 5); // would take the old one's place in the heap
    CHECK_CODE(launch_one(rig, kernel), CL_INVALID_KERNEL_ARGS);
    SET_ARGUMENT(kernel, 1, in);
    CHECK_CL(launch_one(rig, kernel));
    CHECK_EQUAL(rig_peek(rig, out, 0), 6);
    CHECK_CODE(launch_one(rig, clone), CL_INVALID_KERNEL_ARGS);
    RELEASE(in, out);
    CHECK_CL(clReleaseKernel(kernel) | clReleaseKernel(clone));
    rig_close(rig);
}

TEST(a_released_buffer_serves_while_a_command_holds_it)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 3), out = rig_buffer(rig, 0);
    cl_kernel kernel = rig_kernel(rig, "accumulate", out, in, 0);
    cl_event gate = clCreateUserEvent(rig->context, NULL);
    CHECK_CL(clEnqueueTask(rig->queue, kernel, 1, &gate, NULL));
    RELEASE(in);
    CHECK_CL(clEnqueueTask(rig->queue, kernel, 0, NULL, NULL));
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_EQUAL(rig_peek(rig, out, 0), 6);
    CHECK_CL(clReleaseEvent(gate) | clReleaseKernel(kernel));
    RELEASE(out);
    rig_close(rig);
}

TEST(a_released_sampler_still_works_and_a_released_image_is_refused)
{
    struct rig *rig = rig_open_with("kernel void k(global int *out, image2d_t in, sampler_t how)"
                                    "{ *out = read_imagei(in, how, (int2)(9, 9)).x; }",
                                    NULL);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
    cl_mem image =
        clCreateImage(rig->context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_R, CL_SIGNED_INT32},
                      &shape, &(int){7}, NULL);
    cl_sampler sampler =
        clCreateSampler(rig->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    cl_mem out = rig_buffer(rig, 0);
    cl_kernel kernel = clCreateKernel(rig->program, "k", NULL);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, image);
    SET_ARGUMENT(kernel, 2, sampler);
    CHECK_CL(clReleaseSampler(sampler));
    CHECK_CL(launch_one(rig, kernel));
    CHECK_EQUAL(rig_peek(rig, out, 0), 7);
    RELEASE(image);
    // A worker may hold that image for a moment after its launch has ended, so this takes another.
    cl_mem unused = clCreateImage(rig->context, 0, &(cl_image_format){CL_R, CL_SIGNED_INT32},
                                  &shape, NULL, NULL);
    SET_ARGUMENT(kernel, 1, unused);
    RELEASE(unused);
    CHECK_CODE(launch_one(rig, kernel), CL_INVALID_KERNEL_ARGS);
    CHECK_CL(clReleaseKernel(kernel));
    RELEASE(out);
    rig_close(rig);
}

// ---- Recording

// Older headers declare it with other parameters.
static cl_int record_launch(cl_command_buffer_khr buffer, cl_kernel kernel,
                            cl_sync_point_khr *point)
{
    cl_int (*record)(cl_command_buffer_khr, cl_command_queue, const cl_properties *, cl_kernel,
                     cl_uint, const size_t *, const size_t *, const size_t *, cl_uint,
                     const cl_sync_point_khr *, cl_sync_point_khr *, cl_mutable_command_khr *) =
        clGetExtensionFunctionAddressForPlatform(harness_platform(), "clCommandNDRangeKernelKHR");
    return record(buffer, NULL, NULL, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, point, NULL);
}

TEST(a_released_buffer_is_not_recorded)
{
    struct rig *rig = rig_open();
    cl_command_buffer_khr buffer = EXTENSION(clCreateCommandBufferKHR)(
        1, &rig->queue,
        (cl_properties[]){CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_KHR, 0}, NULL);
    cl_mem gone = rig_buffer(rig, 0);
    cl_kernel whole = rig_kernel(rig, "increment", gone, gone, 0);
    cl_kernel partial = clCreateKernel(rig->program, "increment", NULL);
    SET_ARGUMENT(partial, 1, gone);
    RELEASE(gone);
    CHECK_CODE(record_launch(buffer, whole, NULL), CL_INVALID_KERNEL_ARGS);
    CHECK_CODE(record_launch(buffer, partial, NULL), CL_INVALID_KERNEL_ARGS);
    CHECK_CL(clReleaseKernel(whole) | clReleaseKernel(partial));
    CHECK_CL(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    rig_close(rig);
}

enum { RECORDERS = 4, RECORDINGS = 5000, POINTS = RECORDERS * RECORDINGS };

struct studio {
    cl_command_buffer_khr buffer;
    cl_kernel kernel;
    atomic_bool is_taken[POINTS + 1]; // for each sync point
};

static void *record_many(void *argument)
{
    struct studio *studio = argument;
    for (int i = 0; i < RECORDINGS; i++) {
        cl_sync_point_khr point = 0;
        CHECK_CL(record_launch(studio->buffer, studio->kernel, &point));
        CHECK(point <= POINTS && !atomic_exchange(&studio->is_taken[point], true));
    }
    return NULL;
}

TEST(threads_record_into_one_command_buffer)
{
    struct rig *rig = rig_open();
    cl_mem one = rig_buffer(rig, 1), sum = rig_buffer(rig, 0);
    struct studio studio = {
        .buffer = EXTENSION(clCreateCommandBufferKHR)(1, &rig->queue, NULL, NULL),
        .kernel = rig_kernel(rig, "accumulate", sum, one, 0),
    };
    pthread_t threads[RECORDERS];
    for (int i = 0; i < RECORDERS; i++)
        pthread_create(&threads[i], NULL, record_many, &studio);
    for (int i = 0; i < RECORDERS; i++)
        pthread_join(threads[i], NULL);
    CHECK_CL(EXTENSION(clFinalizeCommandBufferKHR)(studio.buffer));
    CHECK_CL(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, studio.buffer, 0, NULL, NULL));
    CHECK_EQUAL(rig_peek(rig, sum, 0), POINTS);
    CHECK_CL(EXTENSION(clReleaseCommandBufferKHR)(studio.buffer));
    CHECK_CL(clReleaseKernel(studio.kernel));
    RELEASE(one, sum);
    rig_close(rig);
}

// ---- Loaders, as cl_khr_icd 2.0 describes them. The data of each is a dispatch table.

struct handle {
    const cl_icd_dispatch *dispatch;
    const cl_icd_dispatch *dispatch_data;
};

static bool is_tagged(const void *handle)
{
    return (intptr_t)((const struct handle *)handle)->dispatch->clGetPlatformIDs == CL_ICD2_TAG_KHR;
}

static const cl_icd_dispatch *table_of(const void *object)
{
    const struct handle *handle = object;
    return is_tagged(handle) ? handle->dispatch_data : handle->dispatch;
}

static cl_platform_id attach_loader(cl_icd_dispatch *table)
{
    void *driver = dlopen(WEFT_BUILD_DIR "/libweft.so", RTLD_NOW);
    void *(*find)(const char *) = dlsym(driver, "clGetExtensionFunctionAddress");
    __typeof__(clGetPlatformIDs) *list = find("clIcdGetPlatformIDsKHR");
    __typeof__(clIcdSetPlatformDispatchDataKHR) *set = find("clIcdSetPlatformDispatchDataKHR");
    cl_platform_id platform = NULL;
    CHECK_CL(list(1, &platform, NULL));
    *table = *((const struct handle *)platform)->dispatch;
    if (is_tagged(platform))
        CHECK_CL(set(platform, table));
    return platform;
}

static cl_context create_context(cl_platform_id platform)
{
    cl_device_id device = NULL;
    CHECK_CL(table_of(platform)->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    return table_of(device)->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
}

static void outlive_a_loader(int unloaded)
{
    static cl_icd_dispatch tables[2];
    cl_platform_id platform = attach_loader(&tables[0]);
    cl_context before = create_context(platform);
    CHECK(table_of(before) == &tables[0]);
    attach_loader(&tables[1]);
    tables[unloaded] = (cl_icd_dispatch){0};
    cl_context after = create_context(platform);
    CHECK_CL(table_of(before)->clReleaseContext(before));
    CHECK_CL(table_of(after)->clReleaseContext(after));
}

CHILD_TEST(unload_the_first_loader)
{
    outlive_a_loader(0);
}

CHILD_TEST(unload_the_second_loader)
{
    outlive_a_loader(1);
}

TEST(either_of_two_loaders_may_be_unloaded)
{
    harness_check_child("unload_the_first_loader", NULL);
    harness_check_child("unload_the_second_loader", NULL);
}
