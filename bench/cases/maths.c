// Kernels that spend their time in maths functions.
#include "bench/measure/job.h"

static double normal_cdf(double value)
{
    return erfc(-value / M_SQRT2) / 2;
}

CASE(black_scholes)
{
    enum { N = 1 << 19 };
    const float rate = 0.02f, volatility = 0.3f;
    float *spot = job_random_floats(job, N, 5, 30), *strike = job_random_floats(job, N, 1, 100);
    float *years = job_random_floats(job, N, 0.25f, 10);
    float *call = job_zeros(job, sizeof(float[N])), *put = job_zeros(job, sizeof(float[N]));
    LAUNCH(RANGE(N), RANGE(128), ARRAY(spot), ARRAY(strike), ARRAY(years), ARRAY(call), ARRAY(put),
           FLOAT(rate), FLOAT(volatility));
    float *calls = job_expect_floats(job, call, 1e-4), *puts = job_expect_floats(job, put, 1e-4);
    for (int i = 0; i < N; i += 7) {
        double spread = volatility * sqrtf(years[i]),
               discounted = strike[i] * expf(-rate * years[i]);
        double upper = log(spot[i] / discounted) / spread + spread / 2;
        calls[i] = spot[i] * normal_cdf(upper) - discounted * normal_cdf(upper - spread);
        puts[i] = calls[i] - spot[i] + discounted;
    }
}

static double uniform(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24;
}

CASE(monte_carlo)
{
    enum { PATHS = 8192, STEPS = 64 };
    uint32_t *seeds = job_random_bytes(job, sizeof(uint32_t[PATHS]));
    float *means = job_zeros(job, sizeof(float[PATHS]));
    LAUNCH(RANGE(PATHS), RANGE(64), ARRAY(seeds), ARRAY(means), INT(STEPS), FLOAT(0.001f),
           FLOAT(0.03f));
    float *expected = job_expect_floats(job, means, 1e-4);
    for (int i = 0; i < PATHS; i += 7) {
        uint32_t state = seeds[i] | 1;
        double price = 1, total = 0;
        for (int step = 0; step < STEPS; step++) {
            double radius = sqrt(-2 * log(uniform(&state)));
            total += price *= exp(0.001 + 0.03 * radius * cos(2 * M_PI * uniform(&state)));
        }
        expected[i] = total / STEPS;
    }
}

CASE(haversine_double)
{
    enum { N = 200000 };
    const double latitude = 0.9, longitude = 0.2;
    double *places = job_random_doubles(job, 2 * N, -1.5, 1.5),
           *out = job_zeros(job, sizeof(double[N]));
    LAUNCH(RANGE(782 * 256), RANGE(256), ARRAY(places), ARRAY(out), DOUBLE(latitude),
           DOUBLE(longitude), VALUE(cl_long, N));
    double *expected = job_expect_doubles(job, out, 1e-9);
    for (int i = 0; i < N; i += 7)
        expected[i] =
            6371 * acos(sin(latitude) * sin(places[2 * i]) +
                        cos(latitude) * cos(places[2 * i]) * cos(places[2 * i + 1] - longitude));
}
