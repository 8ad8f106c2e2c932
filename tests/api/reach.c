// A variant assumes that objects are small, or apart, only if all that the launch can reach is.
#include "tests/api/rig.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// ---- Size

#define RING_SIZE ((size_t)1 << 32)

enum { WRITTEN = 64, BEFORE_WRAP = 11 };

// The `uint` index wraps in the middle of a vector.
static const char ring_source[] =
    "#define FILL(ring) (ring)[head + (uint)get_global_id(0)] = get_global_id(0) + 1\n"
    "kernel void stored(global uchar *global *place, uint head) { FILL(*place); }\n"
    "kernel void from_end(global uchar *end, uint head) { FILL(end - (1UL << 32)); }\n"
    "kernel void from_middle(global uchar *middle, uint head) { FILL(middle - (1UL << 31)); }\n";

static cl_kernel ring_kernel(const char *name, const void *pointer, cl_uint head)
{
    cl_kernel kernel = harness_kernel(ring_source, name, "-cl-std=CL3.0");
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, pointer));
    SET_ARGUMENT(kernel, 1, head);
    return kernel;
}

static void check_and_clear(cl_uchar *ring, cl_uint head)
{
    int wrong = 0;
    for (cl_uint i = 0; i < WRITTEN; i++) {
        wrong += ring[head + i] != i + 1;
        ring[head + i] = 0;
    }
    CHECK_EQUAL(wrong, 0);
}

static cl_uchar *map_ring(void)
{
    void *ring = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (ring == MAP_FAILED)
        harness_abandon("cannot map 4 GiB");
    return ring;
}

static void *allocate(size_t size)
{
    return clSVMAlloc(harness_context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
}

TEST(a_pointer_into_a_large_allocation_reaches_all_of_it)
{
    cl_uchar *ring = allocate(RING_SIZE);
    if (!ring)
        return; // the machine has under 8 GiB
    cl_kernel kernels[] = {ring_kernel("from_end", ring + RING_SIZE, -BEFORE_WRAP),
                           ring_kernel("from_middle", ring + RING_SIZE / 2, -BEFORE_WRAP)};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        harness_run(kernels[i], WRITTEN, 0);
        check_and_clear(ring, -BEFORE_WRAP);
        clReleaseKernel(kernels[i]);
    }
    clSVMFree(harness_context(), ring);
    CHECK_CL(EXTENSION(clTrimPoolWEFT)(harness_context(), 0));
}

TEST(a_stored_pointer_may_lead_to_large_memory_that_is_mapped_after_the_enqueue)
{
    cl_uchar small[WRITTEN] = {0}, **place = allocate(sizeof *place);
    *place = small;
    cl_kernel kernel = ring_kernel("stored", place, 0);
    harness_run(kernel, WRITTEN, 0);
    check_and_clear(small, 0);

    cl_event gate = clCreateUserEvent(harness_context(), NULL);
    cl_command_queue other = harness_new_queue(0);
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){-BEFORE_WRAP}));
    CHECK_CL(
        clEnqueueNDRangeKernel(other, kernel, 1, NULL, &(size_t){WRITTEN}, NULL, 1, &gate, NULL));
    // This launch finds only small memory, which the waiting one must not go by.
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){0}));
    harness_run(kernel, WRITTEN, 0);
    *place = map_ring();
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(other));
    check_and_clear(*place, -BEFORE_WRAP);

    munmap(*place, RING_SIZE);
    clReleaseCommandQueue(other);
    clReleaseEvent(gate);
    clReleaseKernel(kernel);
    clSVMFree(harness_context(), place);
}

static void check_new_ring(cl_kernel kernel, cl_uchar **place)
{
    *place = map_ring();
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){-BEFORE_WRAP}));
    harness_run(kernel, WRITTEN, 0);
    check_and_clear(*place, -BEFORE_WRAP);
    munmap(*place, RING_SIZE);
}

// A host may close descriptors that it does not know, and open its own files under their numbers.
CHILD_TEST(replaces_the_file_of_totals)
{
    cl_uchar small[WRITTEN] = {0}, **place = allocate(sizeof *place);
    *place = small;
    cl_kernel kernel = ring_kernel("stored", place, 0);
    harness_run(kernel, WRITTEN, 0);
    char path[512];
    snprintf(path, sizeof path, "%s/numbers", harness_scratch());
    harness_write_file(path, "1 1 1 1 1 1 1\n");
    int own = open(path, O_RDONLY);
    for (int file = 0; file < 64; file++) {
        char target[512] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "/statm"))
            dup2(own, file);
    }
    check_new_ring(kernel, place);
    clReleaseKernel(kernel);
    clSVMFree(harness_context(), place);
}

TEST(large_memory_is_found_after_the_host_reuses_descriptors)
{
    harness_check_child("replaces_the_file_of_totals", NULL);
}

static cl_kernel handed_kernel;
static cl_uchar **handed_place;

static void go_on_alone(void)
{
    check_new_ring(handed_kernel, handed_place);
}

CHILD_TEST(first_thread_ends)
{
    static cl_uchar small[WRITTEN];
    handed_place = allocate(sizeof *handed_place);
    *handed_place = small;
    handed_kernel = ring_kernel("stored", handed_place, 0);
    harness_run(handed_kernel, WRITTEN, 0);
    harness_end_first_thread(go_on_alone);
}

TEST(large_memory_is_found_after_the_first_thread_has_ended)
{
    harness_check_child("first_thread_ends", NULL);
}

static int count_specialised(const char *test, const char *part)
{
    return harness_count_output(test, (const char *[]){"WEFT_LOG=1", "WEFT_TIER=2", NULL}, part);
}

CHILD_TEST(reaches_small_memory)
{
    cl_uchar small[WRITTEN] = {0}, **place = allocate(sizeof *place);
    *place = small;
    // Addresses that are only reserved, as language runtimes do, hold no object.
    void *reserved = mmap(NULL, 2 * RING_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_kernel kernel = ring_kernel("stored", place, 0);
    harness_run(kernel, WRITTEN, 0);
    check_and_clear(small, 0);
    munmap(reserved, 2 * RING_SIZE);
    clReleaseKernel(kernel);
    clSVMFree(harness_context(), place);
}

// A sanitizer's shadow memory is one large object.
static bool has_shadow_memory(void)
{
    return dlsym(RTLD_DEFAULT, "__asan_init") || dlsym(RTLD_DEFAULT, "__tsan_init");
}

// Only code for small objects knows its global size.
TEST(a_stored_pointer_alone_does_not_cost_the_code_for_small_objects)
{
    if (!has_shadow_memory() && !harness_emulator())
        CHECK_EQUAL(count_specialised("reaches_small_memory", "its global size"), 1);
}

// ---- Overlap

TEST(a_pointer_to_the_end_belongs_to_its_own_allocation)
{
    cl_kernel kernel =
        harness_kernel("kernel void k(global int *start, global int *end, int count)"
                       "{ start[count - 1] = 3; end[-1] *= 5; start[0] = start[count - 1]; }",
                       "k", NULL);
    // Neighbours in a slab, of sizes that fill their slots and that do not.
    static const int counts[] = {2, 32, 256, 896, 1024};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int *block = allocate(counts[i] * sizeof(int)), *next = allocate(counts[i] * sizeof(int));
        CHECK(next != block + counts[i]);
        CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, block));
        CHECK_CL(clSetKernelArgSVMPointer(kernel, 1, block + counts[i]));
        SET_ARGUMENT(kernel, 2, counts[i]);
        harness_run(kernel, 1, 0);
        CHECK_EQUAL(block[0], 15);
        clSVMFree(harness_context(), next);
        clSVMFree(harness_context(), block);
    }
    clReleaseKernel(kernel);
}

static void run_beside_image(cl_kernel kernel, cl_mem words, cl_mem pixels)
{
    cl_image_desc description = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, .mem_object = pixels};
    cl_mem image = clCreateImage(harness_context(), 0, &(cl_image_format){CL_R, CL_SIGNED_INT32},
                                 &description, NULL, NULL);
    SET_ARGUMENT(kernel, 0, words);
    SET_ARGUMENT(kernel, 1, image);
    harness_run(kernel, 1, 0);
    int found[2];
    harness_read(words, sizeof found, found);
    CHECK_EQUAL(found[1], words == pixels ? 9 : 8);
    clReleaseMemObject(image);
}

CHILD_TEST(writes_an_image_over_its_buffer)
{
    cl_kernel kernel =
        harness_kernel("kernel void k(global int *words, write_only image1d_buffer_t image)"
                       "{ words[0] = 8; write_imagei(image, 0, 9); words[1] = words[0]; }",
                       "k", NULL);
    cl_mem words = harness_buffer(16, NULL), other = harness_buffer(16, NULL);
    run_beside_image(kernel, words, other);
    run_beside_image(kernel, words, words);
    RELEASE(words, other);
    clReleaseKernel(kernel);
}

TEST(an_image_overlaps_the_buffer_that_it_is_made_from)
{
    CHECK_EQUAL(count_specialised("writes_an_image_over_its_buffer", "disjoint buffers"), 1);
}

CHILD_TEST(keeps_arguments_in_private_structs)
{
    static const char source[] =
        "typedef struct { int stride; global int *data; } view;\n"
        "view make(global int *data) { view made; made.stride = 2; made.data = data; return made; "
        "}\n"
        "int get(const view *from, int i) { return from->data[i * from->stride]; }\n"
        "kernel void k(global int *out, global int *in)\n"
        "{ view views[2] = {make(out), make(in)}; views[0].data[0] = get(&views[1], 1); }\n";
    cl_kernel kernel = harness_kernel(source, "k", NULL);
    int values[] = {5, 6, 7};
    cl_mem out = harness_buffer(sizeof values, NULL), in = harness_buffer(sizeof values, values);
    SET_ARGUMENT(kernel, 0, out);
    SET_ARGUMENT(kernel, 1, in);
    harness_run(kernel, 1, 0);
    harness_read(out, sizeof values, values);
    CHECK_EQUAL(values[0], 7);
    RELEASE(out, in);
    clReleaseKernel(kernel);
}

TEST(an_argument_in_a_private_struct_is_no_stored_pointer)
{
    CHECK_EQUAL(count_specialised("keeps_arguments_in_private_structs", "disjoint buffers"), 1);
}
