// Copies and fills that are larger than the CPU's caches stream their bytes, by whole lines.
#include "tests/harness/harness.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 3 << 20, LONG_RUN = 2 << 20 };

static void check_same(cl_mem buffer, const unsigned char *expected, const char *what, size_t at)
{
    unsigned char *found = malloc(SIZE);
    harness_read(buffer, SIZE, found);
    CHECK_THAT(!memcmp(found, expected, SIZE), "%s at %zu", what, at);
    free(found);
}

CHILD_TEST(stream_in_each_way)
{
    unsigned char *source = malloc(SIZE), *expected = calloc(SIZE, 1);
    for (size_t i = 0; i < SIZE; i++)
        source[i] = (unsigned char)(i * 2654435761U >> 13);
    cl_mem from = harness_buffer(SIZE, source), to = harness_buffer(SIZE, NULL);
    for (size_t at = 0; at < 200; at += 33) {
        size_t size = LONG_RUN + 3 * at;
        CHECK_CL(clEnqueueCopyBuffer(harness_queue(), from, to, 7 * at, at, size, 0, NULL, NULL));
        memcpy(expected + at, source + 7 * at, size);
        check_same(to, expected, "a copy", at);
    }
    for (size_t width = 1; width <= 128; width *= 2) {
        size_t at = 3 * width, size = LONG_RUN + 5 * width;
        CHECK_CL(clEnqueueFillBuffer(harness_queue(), to, source + width, width, at, size, 0, NULL,
                                     NULL));
        for (size_t i = 0; i < size; i++)
            expected[at + i] = source[width + i % width];
        check_same(to, expected, "a fill", at);
    }
    CHECK_CL(clReleaseMemObject(from));
    CHECK_CL(clReleaseMemObject(to));
    free(source);
    free(expected);
}

TEST(bytes_beside_the_range_are_kept)
{
    harness_check_child("stream_in_each_way", (const char *[]){"WEFT_CPU_CACHE=1", NULL});
}
