// Reductions, histograms and scans.
#include "bench/measure/job.h"

CASE(reduce_tree)
{
    enum { N = 1 << 20, GROUP = 256 };
    float *in = job_random_floats(job, N, 0, 1), *sums = job_zeros(job, sizeof(float[N / GROUP]));
    LAUNCH(RANGE(N), RANGE(GROUP), ARRAY(in), ARRAY(sums), LOCAL(sizeof(float[GROUP])), INT(N));
    float *expected = job_expect_floats(job, sums, 1e-5);
    for (int i = 0; i < N; i++)
        expected[i / GROUP] = (i % GROUP ? expected[i / GROUP] : 0) + in[i];
}

CASE(reduce_sub_group, .options = "-cl-std=CL3.0", .extension = "cl_intel_subgroups")
{
    enum { N = 1 << 21, GROUP = 256 };
    int *in = job_random_ints(job, N, -1000, 1000), *sums = job_zeros(job, sizeof(int[N / GROUP]));
    LAUNCH(RANGE(N), RANGE(GROUP), ARRAY(in), ARRAY(sums));
    int *expected = job_expect_exactly(job, sums);
    for (int i = 0; i < N; i++)
        expected[i / GROUP] += in[i];
}

CASE(dot_strided)
{
    enum { N = 2000000, GROUP = 256, GROUPS = 256 };
    double *left = job_random_doubles(job, N, 0, 1), *right = job_random_doubles(job, N, 0, 1);
    double *sums = job_zeros(job, sizeof(double[GROUPS]));
    LAUNCH(RANGE(GROUP * GROUPS), RANGE(GROUP), ARRAY(left), ARRAY(right), ARRAY(sums), INT(N));
    double *expected = memset(job_expect_doubles(job, sums, 1e-12), 0, sizeof(double[GROUPS]));
    for (int i = 0; i < N; i++)
        expected[i / GROUP % GROUPS] += left[i] * right[i];
}

CASE(histogram)
{
    enum { N = 1 << 21 };
    uint8_t *data = job_random_bytes(job, N);
    uint32_t *counts = job_zeros(job, sizeof(uint32_t[256]));
    job_clear(job, counts);
    LAUNCH(RANGE(64 * 256), RANGE(256), ARRAY(data), ARRAY(counts), INT(N));
    uint32_t *expected = job_expect_exactly(job, counts);
    for (int i = 0; i < N; i++)
        expected[data[i]]++;
}

CASE(count_matches)
{
    enum { N = 1 << 21, LIMIT = 3 };
    int *keys = job_random_ints(job, N, 0, 100), *totals = job_zeros(job, sizeof(int[2]));
    job_clear(job, totals);
    LAUNCH(RANGE(N), RANGE(128), ARRAY(keys), ARRAY(totals), INT(LIMIT), INT(N));
    int *expected = job_expect_exactly(job, totals);
    for (int i = 0; i < N; i++) {
        if (keys[i] < LIMIT) {
            expected[0]++;
            expected[1] = i;
        }
    }
}

CASE(scan_blelloch)
{
    enum { N = 1 << 20, BLOCK = 512 };
    int *in = job_random_ints(job, N, 0, 1000), *out = job_zeros(job, sizeof(int[N]));
    LAUNCH(RANGE(N / 2), RANGE(BLOCK / 2), ARRAY(in), ARRAY(out), LOCAL(sizeof(int[BLOCK])));
    int *expected = job_expect_exactly(job, out);
    for (int i = 0; i < N; i++)
        expected[i] = i % BLOCK ? expected[i - 1] + in[i - 1] : 0;
}

CASE(scan_doubling)
{
    enum { N = 1 << 19, BLOCK = 256 };
    int *in = job_random_ints(job, N, 0, 1000), *out = job_zeros(job, sizeof(int[N]));
    LAUNCH(RANGE(N), RANGE(BLOCK), ARRAY(in), ARRAY(out));
    int *expected = job_expect_exactly(job, out);
    for (int i = 0; i < N; i++)
        expected[i] = (i % BLOCK ? expected[i - 1] : 0) + in[i];
}
