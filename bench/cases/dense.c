// Dense linear algebra.
#include "bench/measure/job.h"

CASE(saxpy)
{
    enum { N = 1 << 22 };
    float *x = job_random_floats(job, N, -1, 1), *y = job_random_floats(job, N, -1, 1);
    LAUNCH(RANGE(N), RANGE(256), INT(N), FLOAT(0.5f), ARRAY(x), ARRAY(y));
    float *expected = job_expect_floats(job, y, 1e-6);
    for (int i = 0; i < N; i++)
        expected[i] = 0.5f * x[i] + y[i];
}

static void expect_product(float *expected, const float *left, const float *right, int side)
{
    for (int i = 0; i < side * side; i += 13) {
        double sum = 0;
        for (int k = 0; k < side; k++)
            sum += left[i / side * side + k] * right[k * side + i % side];
        expected[i] = sum;
    }
}

static void describe_product(struct job *job, int side, struct range global, struct range local)
{
    float *left = job_random_floats(job, side * side, -1, 1);
    float *right = job_random_floats(job, side * side, -1, 1);
    float *product = job_zeros(job, sizeof(float) * side * side);
    LAUNCH(global, local, ARRAY(left), ARRAY(right), ARRAY(product), INT(side), INT(side),
           INT(side));
    expect_product(job_expect_floats(job, product, 1e-4), left, right, side);
}

CASE(gemm_naive)
{
    describe_product(job, 300, RANGE(304, 304), RANGE(16, 16));
}

CASE(gemm_tiled)
{
    describe_product(job, 320, RANGE(320, 320), RANGE(16, 16));
}

CASE(gemm_float4)
{
    describe_product(job, 448, RANGE(112, 112), RANGE(8, 8));
}

// Small whole numbers, whose sums a half holds exactly.
CASE(gemm_half, .extension = "cl_khr_fp16")
{
    enum { SIDE = 256, COUNT = SIDE * SIDE };
    static const cl_half encodings[] = {0x0000, 0x3c00, 0x4000, 0x4200};
    float *values[2];
    cl_half *halves[2];
    for (int side = 0; side < 2; side++) {
        values[side] = job_zeros(job, COUNT * sizeof(float));
        halves[side] = job_zeros(job, COUNT * sizeof(cl_half));
        for (int i = 0; i < COUNT; i++) {
            uint32_t value = job_random(job, 4);
            values[side][i] = value;
            halves[side][i] = encodings[value];
        }
    }
    float *product = job_zeros(job, COUNT * sizeof(float));
    LAUNCH(RANGE(SIDE, SIDE), RANGE(16, 16), ARRAY(halves[0]), ARRAY(halves[1]), ARRAY(product),
           INT(SIDE));
    expect_product(job_expect_floats(job, product, 0), values[0], values[1], SIDE);
}

CASE(syrk_double)
{
    enum { N = 288, M = 200 };
    double *data = job_random_doubles(job, N * M, -1, 1),
           *out = job_zeros(job, sizeof(double[N * N]));
    LAUNCH(RANGE(N, N), RANGE(32, 8), ARRAY(data), ARRAY(out), DOUBLE(1.5), INT(N), INT(M));
    double *expected = job_expect_doubles(job, out, 1e-12);
    for (int i = 0; i < N * N; i += 5) {
        expected[i] = 0;
        for (int k = 0; k < M && i % N <= i / N; k++)
            expected[i] += 1.5 * data[k * N + i / N] * data[k * N + i % N];
    }
}

enum { GEMV_WIDTH = 1100, GEMV_HEIGHT = 4000 };

struct gemv {
    float *matrix, *vector, *result;
};

static struct gemv describe_gemv(struct job *job)
{
    struct gemv gemv;
    gemv.matrix = job_random_floats(job, GEMV_WIDTH * GEMV_HEIGHT, -1, 1);
    gemv.vector = job_random_floats(job, GEMV_WIDTH, -1, 1);
    gemv.result = job_zeros(job, sizeof(float[GEMV_HEIGHT]));
    float *expected = job_expect_floats(job, gemv.result, 1e-4);
    for (int y = 0; y < GEMV_HEIGHT; y++) {
        double sum = 0;
        for (int x = 0; x < GEMV_WIDTH; x++)
            sum += gemv.matrix[y * GEMV_WIDTH + x] * gemv.vector[x];
        expected[y] = sum;
    }
    return gemv;
}

CASE(gemv_rows)
{
    struct gemv gemv = describe_gemv(job);
    LAUNCH(RANGE(4096), RANGE(64), ARRAY(gemv.matrix), ARRAY(gemv.vector), ARRAY(gemv.result),
           INT(GEMV_WIDTH), INT(GEMV_HEIGHT));
}

CASE(gemv_groups)
{
    struct gemv gemv = describe_gemv(job);
    LAUNCH(RANGE(GEMV_HEIGHT * 64), RANGE(64), ARRAY(gemv.matrix), ARRAY(gemv.vector),
           ARRAY(gemv.result), INT(GEMV_WIDTH), LOCAL(sizeof(float[64])));
}

CASE(transpose)
{
    enum { WIDTH = 1600, HEIGHT = 1200 };
    float *in = job_random_floats(job, WIDTH * HEIGHT, -1, 1),
          *out = job_zeros(job, sizeof(float[WIDTH * HEIGHT]));
    LAUNCH(RANGE(WIDTH, HEIGHT), RANGE(16, 16), ARRAY(in), ARRAY(out), INT(WIDTH), INT(HEIGHT));
    float *expected = job_expect_exactly(job, out);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        expected[i % WIDTH * HEIGHT + i / WIDTH] = in[i];
}
