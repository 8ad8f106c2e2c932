// Sorting and searching.
#include "bench/measure/job.h"

#include <stdlib.h>

static int compare_keys(const void *left, const void *right)
{
    uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

CASE(bitonic_global)
{
    enum { N = 1 << 16 };
    uint32_t *in = job_random_bytes(job, sizeof(uint32_t[N])),
             *keys = job_zeros(job, sizeof(uint32_t[N]));
    LAUNCH_NAMED("copy_keys", RANGE(N), ANY, ARRAY(in), ARRAY(keys));
    for (int size = 2; size <= N; size *= 2)
        for (int stride = size / 2; stride > 0; stride /= 2)
            LAUNCH(RANGE(N / 2), RANGE(256), ARRAY(keys), INT(size), INT(stride));
    qsort(memcpy(job_expect_exactly(job, keys), in, sizeof(uint32_t[N])), N, sizeof *keys,
          compare_keys);
}

CASE(bitonic_local)
{
    enum { N = 1 << 17, GROUP = 256 };
    uint32_t *in = job_random_bytes(job, sizeof(uint32_t[N])),
             *out = job_zeros(job, sizeof(uint32_t[N]));
    LAUNCH(RANGE(N), RANGE(GROUP), ARRAY(in), ARRAY(out), LOCAL(sizeof(uint32_t[GROUP])));
    uint32_t *expected = memcpy(job_expect_exactly(job, out), in, sizeof(uint32_t[N]));
    for (int i = 0; i < N; i += GROUP)
        qsort(expected + i, GROUP, sizeof *expected, compare_keys);
}

CASE(radix_count)
{
    enum { ITEMS = 1 << 15, PER_ITEM = 64, DIGITS = 16, SHIFT = 8 };
    uint32_t *keys = job_random_bytes(job, sizeof(uint32_t[ITEMS * PER_ITEM]));
    uint32_t *counts = job_zeros(job, sizeof(uint32_t[ITEMS * DIGITS]));
    LAUNCH(RANGE(ITEMS), RANGE(64), ARRAY(keys), ARRAY(counts), INT(SHIFT));
    uint32_t *expected = job_expect_exactly(job, counts);
    for (int i = 0; i < ITEMS * PER_ITEM; i++)
        expected[(keys[i] >> SHIFT) % DIGITS * ITEMS + i / PER_ITEM]++;
}

CASE(binary_search)
{
    enum { N = 100000, NEEDLES = 1 << 17 };
    int *sorted = job_random_ints(job, N, 2, 100), *needles = job_zeros(job, sizeof(int[NEEDLES]));
    int *ranks = job_zeros(job, sizeof(int[NEEDLES]));
    for (int i = 1; i < N; i++)
        sorted[i] += sorted[i - 1];
    LAUNCH(RANGE(NEEDLES), ANY, ARRAY(sorted), INT(N), ARRAY(needles), ARRAY(ranks));
    int *expected = job_expect_exactly(job, ranks);
    for (int i = 0; i < NEEDLES; i++) {
        expected[i] = job_random(job, N);
        needles[i] = sorted[expected[i]] - job_random(job, 2);
    }
}
