// Where pages lie on a machine with two NUMA nodes, which hwloc makes up. Pages that have gone back
// to the system read as zeros, and a page that was never touched is not resident.
#include "tests/api/rig.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 8 << 20 };
#define TWO_NODES                                                                                  \
    (const char *[])                                                                               \
    {                                                                                              \
        "HWLOC_SYNTHETIC=pack:2 numa:1 core:2 pu:1", "WEFT_THREADS", NULL                          \
    }

// What the new buffer's first word was, before this queue filled it.
static int first_word_then_fill(cl_context context, cl_command_queue queue, int value)
{
    cl_mem buffer = clCreateBuffer(context, 0, SIZE, NULL, NULL);
    int word = -1;
    CHECK_CL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
    rig_fill(queue, buffer, value, 0, SIZE);
    CHECK_CL(clFinish(queue));
    RELEASE(buffer);
    return word;
}

CHILD_TEST(reuse)
{
    const cl_device_partition_property by_node[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
                                                    CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};
    cl_device_id nodes[2];
    CHECK_CL(clCreateSubDevices(harness_device(), by_node, 2, nodes, NULL));
    cl_context context = clCreateContext(NULL, 2, nodes, NULL, NULL, NULL);
    cl_command_queue queues[] = {clCreateCommandQueue(context, nodes[0], 0, NULL),
                                 clCreateCommandQueue(context, nodes[1], 0, NULL)};
    first_word_then_fill(context, queues[0], 1);
    CHECK_EQUAL(first_word_then_fill(context, queues[0], 2), 1);
    CHECK_EQUAL(first_word_then_fill(context, queues[1], 3), 0);
    CHECK_EQUAL(first_word_then_fill(context, queues[1], 4), 3);

    int *contents = calloc(1, SIZE), word = 0;
    contents[0] = 5;
    for (size_t size = SIZE / 4; size <= SIZE; size *= 4) {
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, contents, NULL);
        CHECK_CL(
            clEnqueueReadBuffer(queues[1], buffer, CL_TRUE, 0, sizeof word, &word, 0, NULL, NULL));
        CHECK_EQUAL(word, 5);
        RELEASE(buffer);
    }
    free(contents);
    for (int i = 0; i < 2; i++) {
        CHECK_CL(clReleaseCommandQueue(queues[i]));
        CHECK_CL(clReleaseDevice(nodes[i]));
    }
    CHECK_CL(clReleaseContext(context));
}

TEST(a_buffer_gets_used_pages_only_on_their_node_and_loses_no_contents)
{
    harness_check_child("reuse", TWO_NODES);
}

CHILD_TEST(map)
{
    cl_mem buffer = clCreateBuffer(harness_context(), 0, SIZE, NULL, NULL);
    char *bytes = clEnqueueMapBuffer(harness_queue(), buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE, 0,
                                     NULL, NULL, NULL);
    size_t page = (size_t)getpagesize();
    for (size_t offset = 0; offset < SIZE; offset += SIZE / 16) {
        unsigned char is_resident = 0;
        CHECK_EQUAL(mincore(bytes + offset - (uintptr_t)bytes % page, page, &is_resident), 0);
        CHECK(is_resident & 1);
    }
    CHECK_CL(clEnqueueUnmapMemObject(harness_queue(), buffer, bytes, 0, NULL, NULL));
    CHECK_CL(clFinish(harness_queue()));
    RELEASE(buffer);
}

TEST(workers_touch_a_new_buffer_before_the_host_fills_it_through_a_map)
{
    harness_check_child("map", TWO_NODES);
}
