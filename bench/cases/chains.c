// Launches that follow each other over arrays of four times the last-level cache.
#include "bench/measure/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TYPICAL_KIBIBYTES 32768
#define LONG(value) VALUE(cl_long, value)

static double cache_kibibytes(void)
{
    if (bench_cache_kibibytes > 0)
        return bench_cache_kibibytes;
    char kibibytes[32];
    FILE *file = fopen("/sys/devices/system/cpu/cpu0/cache/index3/size", "re");
    bool is_known = file && fgets(kibibytes, sizeof kibibytes, file);
    if (file)
        fclose(file);
    return is_known ? strtod(kibibytes, NULL) : TYPICAL_KIBIBYTES;
}

// Of a square array of floats, in whole groups.
static int side_of_array(void)
{
    return ((int)sqrt(1024 * cache_kibibytes()) / 32 + 1) * 32;
}

static float *copy_of(const float *array, size_t count)
{
    return memcpy(malloc(count * sizeof *array), array, count * sizeof *array);
}

// sqrt(2 * x * x + y * y) * (3 * x + 1) - y, with a memory pool that reuses the temporaries.
CASE(array_expression, .kind = "chain")
{
    size_t count = (size_t)side_of_array() * side_of_array();
    float *x = job_random_floats(job, count, 0, 1), *y = job_random_floats(job, count, 0, 1);
    float *a = job_zeros(job, count * sizeof *x), *b = job_zeros(job, count * sizeof *x),
          *c = job_zeros(job, count * sizeof *x);
    struct range global = RANGE((size_t)sysconf(_SC_NPROCESSORS_ONLN) * 32 * 128),
                 local = RANGE(128);
    struct argument n = LONG((cl_long)count), start = LONG(0);
    LAUNCH_NAMED("multiply", global, local, ARRAY(a), start, ARRAY(x), start, ARRAY(x), start, n);
    LAUNCH_NAMED("multiply", global, local, ARRAY(b), start, ARRAY(y), start, ARRAY(y), start, n);
    LAUNCH_NAMED("add", global, local, ARRAY(c), start, FLOAT(2), ARRAY(a), start, FLOAT(1),
                 ARRAY(b), start, n);
    LAUNCH_NAMED("root", global, local, ARRAY(a), start, ARRAY(c), start, n);
    LAUNCH_NAMED("scale", global, local, ARRAY(b), start, FLOAT(3), ARRAY(x), start, FLOAT(1), n);
    LAUNCH_NAMED("multiply", global, local, ARRAY(c), start, ARRAY(a), start, ARRAY(b), start, n);
    LAUNCH_NAMED("add", global, local, ARRAY(a), start, FLOAT(1), ARRAY(c), start, FLOAT(-1),
                 ARRAY(y), start, n);
    float *expected = job_expect_floats(job, a, 1e-5);
    for (size_t i = 0; i < count; i++)
        expected[i] = sqrtf(2 * x[i] * x[i] + y[i] * y[i]) * (3 * x[i] + 1) - y[i];
}

CASE(jacobi_steps, .source = "jacobi2d", .kind = "chain")
{
    enum { STEPS = 10 };
    int side = side_of_array();
    size_t count = (size_t)side * side;
    float *grids[] = {job_random_floats(job, count, 0, 1), job_zeros(job, count * sizeof(float))};
    float *plain[] = {copy_of(grids[0], count), copy_of(grids[1], count)};
    for (int step = 0; step < STEPS; step++) {
        LAUNCH(RANGE(side, side), RANGE(16, 16), ARRAY(grids[step % 2]), ARRAY(grids[!(step % 2)]),
               INT(side), INT(side));
        const float *in = plain[step % 2];
        for (int y = 1; y < side - 1; y++)
            for (int i = y * side + 1; i < (y + 1) * side - 1; i++)
                plain[!(step % 2)][i] = (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]) / 4;
    }
    memcpy(job_expect_floats(job, grids[0], 1e-5), plain[0], count * sizeof(float));
    free(plain[0]);
    free(plain[1]);
}

static void step_fields(float *ex, float *ey, float *hz, int side, float source)
{
    for (int i = 0; i < side * side; i++)
        ey[i] = i < side ? source : ey[i] - 0.5f * (hz[i] - hz[i - side]);
    for (int y = 0; y < side; y++)
        for (int i = y * side + 1; i < (y + 1) * side; i++)
            ex[i] -= 0.5f * (hz[i] - hz[i - 1]);
    for (int y = 0; y < side - 1; y++)
        for (int i = y * side; i < (y + 1) * side - 1; i++)
            hz[i] -= 0.7f * (ex[i + 1] - ex[i] + ey[i + side] - ey[i]);
}

CASE(fdtd_steps, .kind = "chain")
{
    enum { STEPS = 4 };
    int side = side_of_array();
    size_t count = (size_t)side * side;
    float *ex = job_random_floats(job, count, -1, 1), *ey = job_random_floats(job, count, -1, 1),
          *hz = job_random_floats(job, count, -1, 1);
    float *plain[] = {copy_of(ex, count), copy_of(ey, count), copy_of(hz, count)};
    struct range global = RANGE(side, side), local = RANGE(32, 8);
    for (int step = 0; step < STEPS; step++) {
        LAUNCH_NAMED("update_ey", global, local, ARRAY(ey), ARRAY(hz), FLOAT((float)step),
                     INT(side), INT(side));
        LAUNCH_NAMED("update_ex", global, local, ARRAY(ex), ARRAY(hz), INT(side), INT(side));
        LAUNCH_NAMED("update_hz", global, local, ARRAY(hz), ARRAY(ex), ARRAY(ey), INT(side),
                     INT(side));
        step_fields(plain[0], plain[1], plain[2], side, (float)step);
    }
    memcpy(job_expect_floats(job, hz, 1e-4), plain[2], count * sizeof(float));
    for (int i = 0; i < 3; i++)
        free(plain[i]);
}

static float sharpened(const uint8_t *pixels, int side, int x, int y)
{
    float middle = 0, blurred = 0;
    x = clamped(x, 0, side - 1);
    y = clamped(y, 0, side - 1);
    for (int i = 0; i < 9; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        const uint8_t *pixel =
            pixels +
            ((size_t)clamped(y + dy, 0, side - 1) * side + clamped(x + dx, 0, side - 1)) * 4;
        float brightness =
            0.3f * (float)pixel[0] + 0.59f * (float)pixel[1] + 0.11f * (float)pixel[2];
        blurred += brightness * (dx ? 0.25f : 0.5f) * (dy ? 0.25f : 0.5f);
        middle = dx || dy ? middle : brightness;
    }
    return middle + 1.5f * (middle - blurred);
}

CASE(image_pipeline, .kind = "chain")
{
    int side = side_of_array();
    size_t count = (size_t)side * side;
    uint8_t *pixels = job_random_bytes(job, count * 4);
    float *grey = job_zeros(job, count * sizeof(float)), *a = job_zeros(job, count * sizeof(float)),
          *b = job_zeros(job, count * sizeof(float));
    struct range global = RANGE(side, side);
    LAUNCH_NAMED("brightness", global, ANY, ARRAY(pixels), ARRAY(grey), INT(side));
    LAUNCH_NAMED("blur", global, ANY, ARRAY(grey), ARRAY(a), INT(side), INT(side), INT(1), INT(0));
    LAUNCH_NAMED("blur", global, ANY, ARRAY(a), ARRAY(b), INT(side), INT(side), INT(0), INT(1));
    LAUNCH_NAMED("sharpen", global, ANY, ARRAY(grey), ARRAY(b), INT(side));
    LAUNCH_NAMED("edges", global, ANY, ARRAY(grey), ARRAY(a), INT(side), INT(side));
    float *expected = job_expect_floats(job, a, 1e-3);
    for (int i = 0; i < side * side; i += 101) {
        int x = i % side, y = i / side;
        expected[i] = fabsf(sharpened(pixels, side, x + 1, y) - sharpened(pixels, side, x - 1, y)) +
                      fabsf(sharpened(pixels, side, x, y + 1) - sharpened(pixels, side, x, y - 1));
    }
}
