// Buffers, sub-buffers, maps and transfers.
#include "tests/api/rig.h"

#include <CL/cl_ext.h>
#include <stdint.h>

static unsigned char *noise(size_t size, unsigned seed)
{
    unsigned char *bytes = malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)((i + seed) * 2654435761U >> 13);
    return bytes;
}

static void check_contents(cl_mem buffer, const void *expected, size_t size)
{
    void *found = malloc(size);
    harness_read(buffer, size, found);
    CHECK_THAT(!memcmp(found, expected, size), "a buffer of %zu bytes differs", size);
    free(found);
}

TEST(copies_and_fills_of_every_scale_touch_only_their_bytes)
{
    static const size_t sizes[] = {640, 33024, 1 << 20, (9 << 20) + 384};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t size = sizes[i], pattern_size = (size_t)128 >> (2 * i);
        unsigned char *source = noise(size, 1), *expected = noise(size, 2);
        cl_mem from = harness_buffer(size, source), to = harness_buffer(size, expected);
        CHECK_CL(clEnqueueCopyBuffer(harness_queue(), from, to, 5, 3, size - 9, 0, NULL, NULL));
        for (size_t byte = 9; byte < size; byte++)
            expected[byte - 6] = source[byte - 4];
        check_contents(to, expected, size);
        CHECK_CL(clEnqueueFillBuffer(harness_queue(), to, source, pattern_size, 128, size - 256, 0,
                                     NULL, NULL));
        for (size_t byte = 128; byte < size - 128; byte++)
            expected[byte] = source[byte % pattern_size];
        check_contents(to, expected, size);
        RELEASE(from, to);
        free(source);
        free(expected);
    }
}

TEST(boxes_of_short_and_of_long_rows_are_copied)
{
    static const size_t regions[][3] = {{7, 300, 40}, {70001, 3, 2}};
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        const size_t *region = regions[i];
        size_t row = region[0] + 3, slice = row * (region[1] + 2), size = slice * (region[2] + 1);
        unsigned char *source = noise(size, 3), *expected = noise(size, 4);
        cl_mem to = harness_buffer(size, expected);
        CHECK_CL(clEnqueueWriteBufferRect(harness_queue(), to, CL_FALSE, (size_t[]){1, 2, 1},
                                          (size_t[]){0, 0, 0}, region, row, slice, 0, 0, source, 0,
                                          NULL, NULL));
        for (size_t line = 0; line < region[1] * region[2]; line++)
            memcpy(expected + 1 + (line % region[1] + 2) * row + (line / region[1] + 1) * slice,
                   source + line * region[0], region[0]);
        check_contents(to, expected, size);
        RELEASE(to);
        free(source);
        free(expected);
    }
}

static cl_int copy_columns(cl_mem buffer, size_t from, size_t to)
{
    return clEnqueueCopyBufferRect(harness_queue(), buffer, buffer, (size_t[]){from, 0, 0},
                                   (size_t[]){to, 0, 0}, (size_t[]){4, 8, 1}, 16, 0, 16, 0, 0, NULL,
                                   NULL);
}

TEST(overlap_is_judged_byte_by_byte)
{
    cl_mem buffer = harness_buffer(1024, NULL);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){128, 256}, NULL);
    CHECK_CL(copy_columns(buffer, 0, 4));
    CHECK_CODE(copy_columns(buffer, 0, 3), CL_MEM_COPY_OVERLAP);
    CHECK_CODE(copy_columns(buffer, 0, 13), CL_MEM_COPY_OVERLAP);
    CHECK_CL(clEnqueueCopyBuffer(harness_queue(), buffer, part, 0, 0, 128, 0, NULL, NULL));
    CHECK_CODE(clEnqueueCopyBuffer(harness_queue(), buffer, part, 1, 0, 128, 0, NULL, NULL),
               CL_MEM_COPY_OVERLAP);
    RELEASE(buffer, part);
}

TEST(sizes_and_offsets_that_overflow_are_rejected)
{
    cl_command_queue queue = harness_queue();
    cl_mem buffer = harness_buffer(1024, NULL);
    char bytes[16] = "";
    cl_int code;
    const size_t zero[] = {0, 0, 0}, half = SIZE_MAX / 2 + 1;
    CHECK_CODE(clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX - 3, 8, bytes, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK_CODE(clEnqueueFillBuffer(queue, buffer, bytes, 1, 8, SIZE_MAX - 3, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK_CODE(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, (size_t[]){0, half, 0}, zero,
                                       (size_t[]){2, 1, 1}, 0, 0, 0, 0, bytes, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK_CODE(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, (size_t[]){2, 3, 1},
                                       half, 0, 0, 0, bytes, 0, NULL, NULL),
               CL_INVALID_VALUE);
    CHECK(!clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){128, SIZE_MAX - 63}, &code));
    CHECK_CODE(code, CL_INVALID_VALUE);
    CHECK(!clCreateBuffer(harness_context(), 0, SIZE_MAX, NULL, &code));
    CHECK_CODE(code, CL_INVALID_BUFFER_SIZE);
    RELEASE(buffer);
}

static char *map(cl_mem buffer, size_t offset)
{
    return clEnqueueMapBuffer(harness_queue(), buffer, CL_TRUE, CL_MAP_WRITE, offset, 1, 0, NULL,
                              NULL, NULL);
}

static cl_uint map_count(cl_mem buffer)
{
    cl_uint count = 0;
    CHECK_CL(clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, sizeof count, &count, NULL));
    return count;
}

TEST(each_map_is_unmapped_once_in_any_order)
{
    enum { PLACES = 50 };
    cl_command_queue queue = harness_queue();
    cl_mem buffer = harness_buffer(PLACES, NULL);
    void *pointers[PLACES];
    for (int i = 0; i < 2 * PLACES; i++)
        pointers[i % PLACES] = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, i % PLACES,
                                                  1, 0, NULL, NULL, NULL);
    // The last place stays mapped as the buffer goes.
    for (int i = 0; i < PLACES - 1; i++) {
        void *pointer = pointers[i * 11 % (PLACES - 1)];
        CHECK_EQUAL(map_count(buffer), 2 * (PLACES - i));
        for (int again = 0; again < 3; again++)
            CHECK_CODE(clEnqueueUnmapMemObject(queue, buffer, pointer, 0, NULL, NULL),
                       again < 2 ? CL_SUCCESS : CL_INVALID_VALUE);
    }
    CHECK_CL(clReleaseMemObject(buffer));
}

TEST(the_hosts_memory_is_used_in_place)
{
    char bytes[64] = "";
    cl_mem buffer = clCreateBuffer(harness_context(), CL_MEM_USE_HOST_PTR, 60, bytes + 1, NULL);
    CHECK_CL(clEnqueueWriteBuffer(harness_queue(), buffer, CL_TRUE, 2, 1, "x", 0, NULL, NULL));
    CHECK_EQUAL(bytes[3], 'x');
    CHECK(map(buffer, 9) == bytes + 10);
    CHECK_CL(clEnqueueUnmapMemObject(harness_queue(), buffer, bytes + 10, 0, NULL, NULL));
    CHECK_CODE(clEnqueueUnmapMemObject(harness_queue(), buffer, bytes + 10, 0, NULL, NULL),
               CL_INVALID_VALUE);
    RELEASE(buffer);
}

TEST(live_buffers_are_aligned_and_never_share_bytes)
{
    enum { COUNT = 600 };
    cl_mem buffers[COUNT] = {0};
    char *starts[COUNT];
    size_t sizes[COUNT];
    unsigned seed = 1;
    for (int turn = 0; turn < 3 * COUNT; turn++) {
        int i = turn < COUNT ? turn : rand_r(&seed) % COUNT;
        if (buffers[i])
            RELEASE(buffers[i]);
        sizes[i] = 1 + (size_t)rand_r(&seed) % ((size_t)2 << rand_r(&seed) % 22);
        buffers[i] = clCreateBuffer(harness_context(), 0, sizes[i], NULL, NULL);
        starts[i] = map(buffers[i], 0);
        CHECK_EQUAL((uintptr_t)starts[i] % 128, 0);
        starts[i][sizes[i] - 1] = 1;
    }
    int overlaps = 0;
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < i; j++)
            overlaps += starts[i] < starts[j] + sizes[j] && starts[j] < starts[i] + sizes[i];
    }
    CHECK_EQUAL(overlaps, 0);
    rig_release(buffers, COUNT);
}

TEST(large_buffers_start_in_different_cache_sets)
{
    cl_mem buffers[8];
    uintptr_t starts[COUNT_OF(buffers)];
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = clCreateBuffer(harness_context(), 0, 32 << 20, NULL, NULL);
        starts[i] = (uintptr_t)map(buffers[i], 0);
        for (size_t j = 0; j < i; j++)
            CHECK(starts[i] % 4096 != starts[j] % 4096 &&
                  starts[i] / 4096 % 16 != starts[j] / 4096 % 16);
    }
    rig_release(buffers, COUNT_OF(buffers));
}

TEST(shared_memory_reaches_kernels_and_follows_the_failure_rules)
{
    struct rig *rig = rig_open();
    int *out = clSVMAlloc(rig->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES, 4096);
    int in[ITEMS] = {[7] = 41}, copy[ITEMS];
    CHECK_EQUAL((uintptr_t)out % 4096, 0);
    cl_kernel kernel = rig_kernel(rig, "increment", NULL, NULL, 0);
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, out));
    CHECK_CL(clSetKernelArgSVMPointer(kernel, 1, in));
    for (cl_long fault = 1; fault >= 0; fault--) {
        SET_ARGUMENT(kernel, 2, fault);
        CHECK_CL(clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0,
                                        NULL, NULL));
        CHECK_CODE(clEnqueueSVMMemcpy(rig->queue, CL_TRUE, copy, out, BYTES, 0, NULL, NULL),
                   fault ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
        cl_failure_weft failure;
        CHECK_CL(EXTENSION(clGetPointerFailureWEFT)(rig->context, out + 1, 4, &failure));
        CHECK_EQUAL(rig_failure_number(failure, CL_FAILURE_KIND_WEFT),
                    fault ? CL_FAILURE_BOUNDS_WEFT : 0);
    }
    CHECK(copy[7] == 42 && out[7] == 42);
    CHECK_CODE(clEnqueueSVMMemcpy(rig->queue, CL_TRUE, copy, out + 1, BYTES, 0, NULL, NULL),
               CL_INVALID_VALUE);
    clSVMFree(rig->context, out);
    CHECK_CL(clReleaseKernel(kernel));
    rig_close(rig);
}

static cl_ulong allocation_info(struct rig *rig, const void *pointer, cl_mem_info_intel name)
{
    cl_ulong value = 0;
    CHECK_CL(
        EXTENSION(clGetMemAllocInfoINTEL)(rig->context, pointer, name, sizeof value, &value, NULL));
    return value;
}

TEST(unified_memory_is_found_by_any_pointer_and_a_blocking_free_waits)
{
    struct rig *rig = rig_open();
    int *in =
        EXTENSION(clDeviceMemAllocINTEL)(rig->context, harness_device(), NULL, BYTES, 0, NULL);
    int *out = EXTENSION(clHostMemAllocINTEL)(rig->context, NULL, BYTES, 0, NULL);
    CHECK_EQUAL(allocation_info(rig, in + 9, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_DEVICE_INTEL);
    CHECK_EQUAL(allocation_info(rig, out + ITEMS - 1, CL_MEM_ALLOC_BASE_PTR_INTEL), (uintptr_t)out);
    CHECK_EQUAL(allocation_info(rig, out, CL_MEM_ALLOC_SIZE_INTEL), BYTES);
    CHECK_EQUAL(allocation_info(rig, rig, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
    CHECK_CL(EXTENSION(clEnqueueMemFillINTEL)(rig->queue, in, &(int){8}, sizeof(int), BYTES, 0,
                                              NULL, NULL));
    cl_kernel kernel = rig_kernel(rig, "increment", NULL, NULL, 0);
    CHECK_CL(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, out));
    CHECK_CL(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, in));
    CHECK_CL(
        clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    CHECK_CL(EXTENSION(clMemBlockingFreeINTEL)(rig->context, in));
    CHECK_EQUAL(out[ITEMS - 1], 9);
    CHECK_CODE(EXTENSION(clMemFreeINTEL)(rig->context, out + 1), CL_INVALID_VALUE);
    CHECK_CL(EXTENSION(clMemFreeINTEL)(rig->context, out));
    CHECK_CL(clReleaseKernel(kernel));
    rig_close(rig);
}
