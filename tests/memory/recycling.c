// Memory that one context has released never shows its data to another.
#include "tests/api/rig.h"

#include <sys/mman.h>

enum { SECRET = 0x5e, PIXELS_IN_ROW = 64 };

static const size_t sizes[] = {1,       100,     1000,          4096,    50000,
                               1 << 16, 1 << 20, (1 << 20) + 1, 5 << 20, 64 << 20};

struct user {
    cl_context context;
    cl_command_queue queue;
};

static struct user new_user(cl_pool_mode_weft mode)
{
    cl_device_id device = harness_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    CHECK_CL(EXTENSION(clSetPoolModeWEFT)(context, mode));
    return (struct user){context, clCreateCommandQueue(context, device, 0, NULL)};
}

static void release_user(struct user user)
{
    CHECK_CL(clReleaseCommandQueue(user.queue));
    CHECK_CL(clReleaseContext(user.context));
}

// Each of these makes an object, returns whether it holds `mark`, fills it with `fill`, and
// releases it.
typedef bool visit_function(struct user user, size_t size, int mark, int fill);

static bool replace(void *bytes, size_t size, int mark, int fill)
{
    if (!bytes)
        harness_abandon("no memory for %zu bytes", size);
    bool has_mark = memchr(bytes, mark, size);
    memset(bytes, fill, size);
    return has_mark;
}

static void unmap_and_release(struct user user, cl_mem memory, void *bytes)
{
    CHECK_CL(clEnqueueUnmapMemObject(user.queue, memory, bytes, 0, NULL, NULL));
    CHECK_CL(clFinish(user.queue));
    CHECK_CL(clReleaseMemObject(memory));
}

static void *map(struct user user, cl_mem buffer, size_t size)
{
    return clEnqueueMapBuffer(user.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0,
                              NULL, NULL, NULL);
}

static bool visit_buffer(struct user user, size_t size, int mark, int fill)
{
    cl_mem buffer = clCreateBuffer(user.context, 0, size, NULL, NULL);
    void *bytes = map(user, buffer, size);
    bool has_mark = replace(bytes, size, mark, fill);
    unmap_and_release(user, buffer, bytes);
    return has_mark;
}

static bool visit_image(struct user user, size_t size, int mark, int fill)
{
    size_t width = size < 1 << 20 ? PIXELS_IN_ROW : PIXELS_IN_ROW * PIXELS_IN_ROW;
    size_t region[3] = {width, (size + 4 * width - 1) / (4 * width), 1}, pitch = 0;
    cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = region[1]};
    cl_mem image = clCreateImage(user.context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
                                 &shape, NULL, NULL);
    void *bytes = clEnqueueMapImage(user.queue, image, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    (size_t[3]){0}, region, &pitch, NULL, 0, NULL, NULL, NULL);
    bool has_mark = replace(bytes, pitch * (region[1] - 1) + 4 * width, mark, fill);
    unmap_and_release(user, image, bytes);
    return has_mark;
}

static bool visit_shared(struct user user, size_t size, int mark, int fill)
{
    void *bytes = clSVMAlloc(user.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    bool has_mark = replace(bytes, size, mark, fill);
    clSVMFree(user.context, bytes);
    return has_mark;
}

// The second context often has the address of the first.
static void check_is_hidden(visit_function *leave, visit_function *look, cl_pool_mode_weft mode)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct user user = new_user(mode);
        leave(user, sizes[i], 0, SECRET);
        release_user(user);
        user = new_user(mode);
        CHECK_THAT(!look(user, sizes[i], SECRET, 1), "%zu bytes show old data", sizes[i]);
        release_user(user);
    }
}

TEST(no_kind_of_memory_shows_an_earlier_context)
{
    check_is_hidden(visit_buffer, visit_buffer, CL_POOL_MODE_DEFAULT_WEFT);
    check_is_hidden(visit_buffer, visit_buffer, CL_POOL_MODE_PERSISTENT_WEFT);
    check_is_hidden(visit_shared, visit_image, CL_POOL_MODE_DEFAULT_WEFT);
    check_is_hidden(visit_image, visit_shared, CL_POOL_MODE_DEFAULT_WEFT);
}

TEST(the_unused_end_of_a_slot_is_cleared_too)
{
    struct user first = new_user(CL_POOL_MODE_DEFAULT_WEFT);
    struct user second = new_user(CL_POOL_MODE_DEFAULT_WEFT);
    for (size_t size = 1 << 10; size <= 4 << 20; size *= 4) {
        visit_shared(first, size - 1, 0, SECRET);
        CHECK(!visit_shared(second, size - size / 16, SECRET, 1));
        CHECK(!visit_shared(second, size - 1, SECRET, 1));
    }
    release_user(first);
    release_user(second);
}

TEST(locked_pages_are_cleared)
{
    enum { SIZE = 3 << 20 };
    struct user first = new_user(CL_POOL_MODE_DEFAULT_WEFT);
    struct user second = new_user(CL_POOL_MODE_DEFAULT_WEFT);
    void *bytes = clSVMAlloc(first.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE, 0);
    replace(bytes, SIZE, 0, SECRET);
    mlock(bytes, 1); // where this is refused, the pages are dropped as usual
    clSVMFree(first.context, bytes);
    CHECK(!visit_shared(second, SIZE, SECRET, 1));
    release_user(first);
    release_user(second);
}

// Old data is the sign that no time went into clearing.
TEST(each_context_gets_its_own_memory_back_as_it_was)
{
    enum { SIZE = 6 << 20 };
    struct user users[] = {new_user(CL_POOL_MODE_PERSISTENT_WEFT),
                           new_user(CL_POOL_MODE_PERSISTENT_WEFT)};
    void *held = clSVMAlloc(users[0].context, CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE, 0);
    replace(held, SIZE, 0, SECRET);
    visit_shared(users[1], SIZE, 0, SECRET + 1);
    clSVMFree(users[0].context, held);
    for (int turn = 1; turn < 5; turn++)
        CHECK(visit_shared(users[turn % 2], SIZE, SECRET + turn % 2, SECRET + turn % 2));
    release_user(users[0]);
    release_user(users[1]);
}

TEST(program_variables_start_afresh_in_each_context)
{
    static const char source[] = "global int kept[50000];\n"
                                 "kernel void swap(global int *out)\n"
                                 "{ out[0] = kept[40000]; kept[40000] = 77; }\n";
    for (int turn = 0; turn < 2; turn++) {
        struct rig *rig = rig_open_with(source, "-cl-std=CL3.0");
        cl_kernel kernel = clCreateKernel(rig->program, "swap", NULL);
        cl_mem out = clCreateBuffer(rig->context, 0, sizeof(int), NULL, NULL);
        int found = -1;
        SET_ARGUMENT(kernel, 0, out);
        CHECK_CL(clEnqueueTask(rig->queue, kernel, 0, NULL, NULL));
        CHECK_CL(
            clEnqueueReadBuffer(rig->queue, out, CL_TRUE, 0, sizeof found, &found, 0, NULL, NULL));
        CHECK_EQUAL(found, 0);
        CHECK_CL(clReleaseMemObject(out));
        CHECK_CL(clReleaseKernel(kernel));
        rig_close(rig);
    }
}

// Each looks for the other's mark. Its own may still be there, on a thread that only it has used.
TEST(local_and_private_memory_start_afresh_in_each_context)
{
    static const char source[] =
        "kernel void increment(global int *out, global int *in, long mark) {\n"
        "    volatile local int shared[1000]; volatile int own[1000]; int seen = 0;\n"
        "    for (int i = 0; i < 1000; i++) { seen |= shared[i] == -mark || own[i] == -mark;\n"
        "                                     shared[i] = own[i] = mark; }\n"
        "    *out = seen; }\n";
    struct rig *rigs[] = {rig_open_with(source, NULL), rig_open_with(source, NULL)};
    for (int turn = 0; turn < 20; turn++) {
        struct rig *rig = rigs[turn % 2];
        cl_mem out = rig_buffer(rig, 5);
        CHECK_EQUAL(RUN(rig, .out = out, .fault = turn % 2 ? -7777 : 7777, .items = 1),
                    CL_COMPLETE);
        CHECK_EQUAL(rig_peek(rig, out, 0), 0);
        CHECK_CL(clReleaseMemObject(out));
    }
    rig_close(rigs[0]);
    rig_close(rigs[1]);
}
