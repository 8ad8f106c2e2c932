// One small kernel for each way in which running work-items in lanes has been seen to lose.
#include "bench/measure/job.h"

#include <stdlib.h>

#define HAZARD(id) CASE(id, .kind = "hazard")

HAZARD(banded_max)
{
    enum { N = 38400, GROUP = 128 };
    int *in = job_random_ints(job, N, 0, 1 << 20), *out = job_zeros(job, sizeof(int[N]));
    LAUNCH(RANGE(N), RANGE(GROUP), ARRAY(out), ARRAY(in));
    int *expected = job_expect_exactly(job, out);
    for (int i = 0; i < N; i++)
        for (int other = 0, lid = i % GROUP; other < GROUP; other++) {
            int value = in[i - lid + other] ^ (other + lid);
            expected[i] = value > expected[i] ? value : expected[i];
        }
}

HAZARD(kept_weights)
{
    enum { N = 16384, GROUP = 64, TAPS = 32 };
    float *in = job_random_floats(job, (size_t)N * TAPS, 0, 1);
    float *out = job_zeros(job, sizeof(float[N]));
    LAUNCH(RANGE(N), RANGE(GROUP), ARRAY(out), ARRAY(in), INT(TAPS), INT(N));
    float *expected = job_expect_floats(job, out, 1e-4);
    for (int i = 0; i < N; i++) {
        double shared = 0, weights = 0;
        for (int j = 0; j < GROUP; j++)
            shared += in[i - i % GROUP + j];
        for (int tap = 0; tap < TAPS; tap++)
            weights += in[tap * N + i];
        expected[i] = (float)(shared * weights);
    }
}

static void describe_sum(struct job *job, int count, int items)
{
    float *left = job_random_floats(job, count, 0, 1), *right = job_random_floats(job, count, 0, 1);
    float *out = job_zeros(job, count * sizeof(float));
    if (items == count)
        LAUNCH(RANGE(items), ANY, ARRAY(out), ARRAY(left), ARRAY(right));
    else
        LAUNCH(RANGE(items), RANGE(128), ARRAY(out), ARRAY(left), ARRAY(right),
               VALUE(cl_long, count));
    float *expected = job_expect_floats(job, out, 1e-6);
    for (int i = 0; i < count; i++)
        expected[i] = left[i] + 2 * right[i];
}

HAZARD(grid_stride)
{
    describe_sum(job, 1 << 22, 2048);
}

HAZARD(triad)
{
    describe_sum(job, 1 << 24, 1 << 24);
}

HAZARD(own_rows)
{
    enum { ROWS = 4096, LENGTH = 37, N = ROWS * LENGTH };
    double *state = job_random_doubles(job, (size_t)5 * N, -1, 1);
    double *speed = job_random_doubles(job, N, -1, 1), *out = job_zeros(job, sizeof(double[5 * N]));
    LAUNCH(RANGE(ROWS), ANY, ARRAY(out), ARRAY(state), ARRAY(speed), INT(LENGTH));
    double *expected = job_expect_doubles(job, out, 1e-14);
    for (int at = 0; at < 5 * N; at++) {
        int i = at / 5;
        bool is_edge = i % LENGTH == 0 || i % LENGTH == LENGTH - 1;
        expected[at] = is_edge ? 0 : state[at + 5] * speed[i + 1] - state[at - 5] * speed[i - 1];
    }
}

static int ascending(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

HAZARD(merge_runs)
{
    enum { N = 1 << 20, RUN = 4096 };
    int *in = job_random_ints(job, N, 0, 1 << 30), *out = job_zeros(job, sizeof(int[N]));
    for (int i = 0; i < N; i += RUN)
        qsort(in + i, RUN, sizeof *in, ascending);
    LAUNCH(RANGE(N / RUN / 2), ANY, ARRAY(out), ARRAY(in), INT(RUN));
    int *expected = memcpy(job_expect_exactly(job, out), in, sizeof(int[N]));
    for (int i = 0; i < N; i += 2 * RUN)
        qsort(expected + i, (size_t)2 * RUN, sizeof *in, ascending);
}

HAZARD(root_chain)
{
    enum { N = 32768, STEPS = 256 };
    float *in = job_random_floats(job, N, 1, 2), *out = job_zeros(job, sizeof(float[N]));
    LAUNCH(RANGE(N), RANGE(256), ARRAY(out), ARRAY(in), INT(STEPS));
    float *expected = job_expect_floats(job, out, 1e-3);
    for (int i = 0; i < N; i += 7) {
        expected[i] = in[i];
        for (int step = 0; step < STEPS; step++)
            expected[i] = 1 / sqrtf(expected[i] + in[i]);
    }
}

HAZARD(ragged_list)
{
    enum { N = 65536, LONGEST = 80 };
    int *lists = job_zeros(job, sizeof(int[N * LONGEST]));
    int *lengths = job_random_ints(job, N, 60, LONGEST);
    float *values = job_random_floats(job, N, 0, 1), *out = job_zeros(job, sizeof(float[N]));
    LAUNCH(RANGE(N), RANGE(128), ARRAY(out), ARRAY(values), ARRAY(lists), ARRAY(lengths), INT(N));
    float *expected = memset(job_expect_floats(job, out, 1e-5), 0, sizeof(float[N]));
    for (int at = 0; at < N * LONGEST; at++) {
        lists[at] = (at + (int)job_random(job, 500)) % N;
        expected[at % N] += at / N < lengths[at % N] ? values[lists[at]] : 0;
    }
}
