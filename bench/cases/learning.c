// Neural-network layers and clustering.
#include "bench/measure/job.h"

CASE(conv_layer)
{
    enum { SIDE = 56, PLANE = SIDE * SIDE, CHANNELS = 16, FILTERS = 32, TAPS = CHANNELS * 9 };
    float *in = job_random_floats(job, CHANNELS * PLANE, -1, 1),
          *out = job_zeros(job, sizeof(float[FILTERS * PLANE]));
    float *weights = job_random_floats(job, FILTERS * TAPS, -1, 1),
          *bias = job_random_floats(job, FILTERS, -1, 1);
    LAUNCH(RANGE(SIDE, SIDE, FILTERS), RANGE(8, 8, 1), ARRAY(in), ARRAY(weights), ARRAY(bias),
           ARRAY(out), INT(CHANNELS), INT(SIDE));
    float *expected = job_expect_floats(job, out, 1e-4);
    for (int i = 0; i < FILTERS * PLANE; i += 11) {
        double sum = bias[i / PLANE];
        for (int j = 0; j < TAPS; j++) {
            int x = i % SIDE + j % 3 - 1, y = i % PLANE / SIDE + j / 3 % 3 - 1;
            if (x >= 0 && x < SIDE && y >= 0 && y < SIDE)
                sum += in[j / 9 * PLANE + y * SIDE + x] * weights[i / PLANE * TAPS + j];
        }
        expected[i] = fmax(sum, 0);
    }
}

CASE(max_pool)
{
    enum { SIDE = 112, POOLED = 56, PLANES = 128, TOTAL = PLANES * POOLED * POOLED };
    float *in = job_random_floats(job, PLANES * SIDE * SIDE, -1, 1),
          *out = job_zeros(job, sizeof(float[TOTAL]));
    LAUNCH(RANGE(TOTAL), RANGE(256), INT(TOTAL), ARRAY(in), ARRAY(out), INT(SIDE), INT(POOLED),
           INT(3), INT(2));
    float *expected = job_expect_floats(job, out, 0);
    for (int i = 0; i < TOTAL; i += 3) {
        const float *plane = &in[i / (POOLED * POOLED) * SIDE * SIDE];
        expected[i] = -INFINITY;
        for (int j = 0; j < 9; j++) {
            int x = clamped(i % POOLED * 2 + j % 3, 0, SIDE - 1),
                y = clamped(i / POOLED % POOLED * 2 + j / 3, 0, SIDE - 1);
            expected[i] = fmaxf(expected[i], plane[y * SIDE + x]);
        }
    }
}

CASE(softmax)
{
    enum { ROWS = 1024, COLUMNS = 1000 };
    float *in = job_random_floats(job, ROWS * COLUMNS, -4, 4),
          *out = job_zeros(job, sizeof(float[ROWS * COLUMNS]));
    LAUNCH(RANGE(ROWS * 128), RANGE(128), ARRAY(in), ARRAY(out), INT(COLUMNS));
    float *expected = job_expect_floats(job, out, 1e-7);
    for (int row = 0; row < ROWS * COLUMNS; row += 3 * COLUMNS) {
        double sum = 0;
        for (int i = row; i < row + COLUMNS; i++)
            sum += expected[i] = expf(in[i]);
        for (int i = row; i < row + COLUMNS; i++)
            expected[i] /= sum;
    }
}

CASE(layer_norm)
{
    enum { ROWS = 2048, WIDTH = 768 };
    float *in = job_random_floats(job, ROWS * WIDTH, -1, 3),
          *out = job_zeros(job, sizeof(float[ROWS * WIDTH]));
    float *scale = job_random_floats(job, WIDTH, 0, 2);
    LAUNCH(RANGE(ROWS), RANGE(32), ARRAY(in), ARRAY(scale), ARRAY(out), INT(WIDTH));
    float *expected = job_expect_floats(job, out, 1e-4);
    for (int row = 0; row < ROWS * WIDTH; row += WIDTH) {
        double sum = 0, squares = 0;
        for (int i = row; i < row + WIDTH; i++) {
            sum += in[i];
            squares += in[i] * in[i];
        }
        double mean = sum / WIDTH, inverse = 1 / sqrt(squares / WIDTH - mean * mean + 1e-5);
        for (int i = 0; i < WIDTH; i++)
            expected[row + i] = (in[row + i] - mean) * inverse * scale[i];
    }
}

CASE(gelu)
{
    enum { N = 1 << 21 };
    float *in = job_random_floats(job, N, -4, 4), *out = job_zeros(job, sizeof(float[N]));
    LAUNCH(RANGE(N / 4), RANGE(256), ARRAY(in), ARRAY(out));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < N; i += 13)
        expected[i] = in[i] / (1 + exp(-2 * sqrt(M_2_PI) * in[i] * (1 + 0.044715 * in[i] * in[i])));
}

CASE(dense_int8)
{
    enum { SAMPLES = 64, NEURONS = 512, DEPTH = 512 };
    int8_t *inputs = job_random_bytes(job, SAMPLES * DEPTH),
           *weights = job_random_bytes(job, NEURONS * DEPTH);
    int *out = job_zeros(job, sizeof(int[SAMPLES * NEURONS]));
    LAUNCH(RANGE(NEURONS, SAMPLES), RANGE(16, 4), ARRAY(inputs), ARRAY(weights), ARRAY(out),
           INT(DEPTH));
    int *expected = job_expect_exactly(job, out);
    for (int i = 0; i < SAMPLES * NEURONS; i++) {
        int sum = 0;
        for (int k = 0; k < DEPTH; k++)
            sum += inputs[i / NEURONS * DEPTH + k] * weights[i % NEURONS * DEPTH + k];
        expected[i] = sum;
    }
}

// Each point lies close to one centre, which must then be its nearest.
CASE(kmeans_assign)
{
    enum { POINTS = 60000, CLUSTERS = 16, DIMENSIONS = 20 };
    float *features = job_random_floats(job, POINTS * DIMENSIONS, -0.05f, 0.05f);
    float *centres = job_random_floats(job, CLUSTERS * DIMENSIONS, 0, 1);
    int *membership = job_zeros(job, sizeof(int[POINTS]));
    LAUNCH(RANGE(235 * 256), RANGE(256), ARRAY(features), ARRAY(centres), ARRAY(membership),
           INT(POINTS), INT(CLUSTERS), INT(DIMENSIONS));
    int *expected = job_expect_exactly(job, membership);
    for (int i = 0; i < POINTS; i++) {
        expected[i] = job_random(job, CLUSTERS);
        for (int k = 0; k < DIMENSIONS; k++)
            features[k * POINTS + i] += centres[expected[i] * DIMENSIONS + k];
    }
}
