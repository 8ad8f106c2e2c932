// Transforms and filters.
#include "bench/measure/job.h"

#include <complex.h>

// Every 61st element of a batch of transforms, straight from the definition.
static void expect_transforms(struct job *job, const float *in, const float *out, int length,
                              int batch)
{
    const float complex *signal = (const float complex *)in;
    float complex *expected = (float complex *)job_expect_floats(job, out, 1e-4);
    for (int i = 0; i < length * batch; i += 61) {
        double complex turn = cexp(-2 * M_PI * I * (i % length) / length), sum = 0;
        for (int j = length - 1; j >= 0; j--)
            sum = sum * turn + signal[i / length * length + j];
        expected[i] = sum;
    }
}

CASE(fft_passes)
{
    enum { LENGTH = 1024, BATCH = 128, FLOATS = 2 * LENGTH * BATCH };
    float *in = job_random_floats(job, FLOATS, -1, 1), *from = in;
    float *to = job_zeros(job, sizeof(float[FLOATS])),
          *spare = job_zeros(job, sizeof(float[FLOATS]));
    for (int span = 1; span < LENGTH; span *= 2) {
        LAUNCH(RANGE(LENGTH / 2, BATCH), RANGE(128, 1), ARRAY(from), ARRAY(to), INT(span));
        from = to;
        to = spare;
        spare = from;
    }
    expect_transforms(job, in, from, LENGTH, BATCH);
}

CASE(fft_local)
{
    enum { LENGTH = 256, BATCH = 1024, FLOATS = 2 * LENGTH * BATCH };
    float *in = job_random_floats(job, FLOATS, -1, 1), *out = job_zeros(job, sizeof(float[FLOATS]));
    float complex *twiddles = job_zeros(job, sizeof(float complex[LENGTH / 2]));
    for (int i = 0; i < LENGTH / 2; i++)
        twiddles[i] = cexp(-2 * M_PI * I * i / LENGTH);
    LAUNCH(RANGE(LENGTH / 2 * BATCH), RANGE(LENGTH / 2), ARRAY(in), ARRAY(out), ARRAY(twiddles));
    expect_transforms(job, in, out, LENGTH, BATCH);
}

CASE(dct8x8)
{
    enum { SIDE = 1024 };
    float *image = job_random_floats(job, SIDE * SIDE, 0, 1),
          *out = job_zeros(job, sizeof(float[SIDE * SIDE]));
    float *basis = job_zeros(job, sizeof(float[64]));
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            basis[i * 8 + j] = (i ? 0.5 : sqrt(0.125)) * cos((2 * j + 1) * i * M_PI / 16);
    LAUNCH(RANGE(SIDE, SIDE), RANGE(8, 8), ARRAY(image), ARRAY(out), ARRAY(basis), INT(SIDE));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < SIDE * SIDE; i += 29) {
        int x = i % 8, y = i / SIDE % 8;
        const float *block = &image[i - y * SIDE - x];
        expected[i] = 0;
        for (int j = 0; j < 64; j++)
            expected[i] +=
                basis[y * 8 + j / 8] * block[j / 8 * SIDE + j % 8] * basis[x * 8 + j % 8];
    }
}

CASE(fir_filter)
{
    enum { N = 1 << 19, TAPS = 63 };
    float *signal = job_random_floats(job, N + TAPS, -1, 1),
          *taps = job_random_floats(job, TAPS, -1, 1);
    float *out = job_zeros(job, sizeof(float[N]));
    LAUNCH(RANGE(N), ANY, ARRAY(signal), ARRAY(taps), ARRAY(out), INT(TAPS));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < N; i += 7) {
        expected[i] = 0;
        for (int j = 0; j < TAPS; j++)
            expected[i] += taps[j] * signal[i + j];
    }
}
