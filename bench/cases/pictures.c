// Image processing, on buffers and on image objects.
#include "bench/measure/job.h"

#include <stdlib.h>

static int clamped_index(int x, int y, int width, int height)
{
    return clamped(y, 0, height - 1) * width + clamped(x, 0, width - 1);
}

CASE(blur_clamped)
{
    enum { WIDTH = 960, HEIGHT = 540, RADIUS = 2, SPAN = 2 * RADIUS + 1 };
    float *in = job_random_floats(job, WIDTH * HEIGHT, 0, 1),
          *out = job_zeros(job, sizeof(float[WIDTH * HEIGHT]));
    float *mask = job_random_floats(job, SPAN * SPAN, 0, 0.1f);
    LAUNCH(RANGE(WIDTH, 544), RANGE(16, 16), ARRAY(in), ARRAY(out), ARRAY(mask), INT(RADIUS),
           INT(WIDTH), INT(HEIGHT));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < WIDTH * HEIGHT; i += 7) {
        expected[i] = 0;
        for (int j = 0; j < SPAN * SPAN; j++)
            expected[i] +=
                mask[j] * in[clamped_index(i % WIDTH + j % SPAN - RADIUS,
                                           i / WIDTH + j / SPAN - RADIUS, WIDTH, HEIGHT)];
    }
}

CASE(sobel)
{
    enum { WIDTH = 2560, HEIGHT = 1440 };
    uint8_t *in = job_random_bytes(job, WIDTH * HEIGHT), *out = job_zeros(job, WIDTH * HEIGHT);
    LAUNCH(RANGE(WIDTH, HEIGHT), RANGE(32, 8), ARRAY(in), ARRAY(out), INT(WIDTH), INT(HEIGHT));
    uint8_t *expected = job_expect_exactly(job, out);
    for (int y = 1; y < HEIGHT - 1; y++) {
        for (int i = y * WIDTH + 1; i < (y + 1) * WIDTH - 1; i++) {
            int falling = in[i + WIDTH + 1] - in[i - WIDTH - 1],
                rising = in[i - WIDTH + 1] - in[i + WIDTH - 1];
            int across = falling + rising + 2 * (in[i + 1] - in[i - 1]);
            int down = falling - rising + 2 * (in[i + WIDTH] - in[i - WIDTH]);
            expected[i] = clamped(abs(across) + abs(down), 0, 255);
        }
    }
}

static uint16_t median_around(const uint16_t *centre, int width)
{
    uint16_t sorted[9];
    for (int i = 0; i < 9; i++) {
        uint16_t value = centre[(i / 3 - 1) * width + i % 3 - 1];
        int j = i;
        for (; j > 0 && sorted[j - 1] > value; j--)
            sorted[j] = sorted[j - 1];
        sorted[j] = value;
    }
    return sorted[4];
}

CASE(median3x3)
{
    enum { WIDTH = 512, HEIGHT = 384, PITCH = WIDTH + 2 };
    uint16_t *in = job_random_bytes(job, sizeof(uint16_t[PITCH * (HEIGHT + 2)]));
    uint16_t *out = job_zeros(job, sizeof(uint16_t[WIDTH * HEIGHT]));
    LAUNCH(RANGE(WIDTH, HEIGHT), RANGE(16, 8), ARRAY(in), ARRAY(out), INT(WIDTH));
    uint16_t *expected = job_expect_exactly(job, out);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        expected[i] = median_around(&in[(i / WIDTH + 1) * PITCH + i % WIDTH + 1], PITCH);
}

enum { BILATERAL_SIDE = 256 };

static void filter_pixel(const float *in, int x, int y, float *out)
{
    const float *centre = &in[4 * (y * BILATERAL_SIDE + x)];
    double sum[4] = {0}, total = 0;
    for (int j = 0; j < 25; j++) {
        int dx = j % 5 - 2, dy = j / 5 - 2;
        if (x + dx < 0 || y + dy < 0 || x + dx >= BILATERAL_SIDE || y + dy >= BILATERAL_SIDE)
            continue;
        const float *pixel = centre + 4 * (dy * BILATERAL_SIDE + dx);
        double exponent = 0.25 * (dx * dx + dy * dy);
        for (int k = 0; k < 4; k++)
            exponent += 2.0 * (pixel[k] - centre[k]) * (pixel[k] - centre[k]);
        double weight = exp(-exponent);
        for (int k = 0; k < 4; k++)
            sum[k] += weight * pixel[k];
        total += weight;
    }
    for (int k = 0; k < 4; k++)
        out[k] = sum[k] / total;
}

CASE(bilateral)
{
    enum { SIDE = BILATERAL_SIDE, FLOATS = 4 * SIDE * SIDE };
    float *in = job_random_floats(job, FLOATS, 0, 1), *out = job_zeros(job, sizeof(float[FLOATS]));
    LAUNCH(RANGE(SIDE, SIDE), RANGE(8, 8), ARRAY(in), ARRAY(out), INT(SIDE), INT(SIDE),
           FLOAT(0.25f), FLOAT(2));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < SIDE * SIDE; i += 7)
        filter_pixel(in, i % SIDE, i / SIDE, &expected[4 * i]);
}

CASE(tone_map)
{
    enum { PIXELS = 640 * 360 };
    uint8_t *in = job_random_bytes(job, 4 * PIXELS), *out = job_zeros(job, 4 * PIXELS);
    LAUNCH(RANGE(PIXELS), ANY, ARRAY(in), ARRAY(out), FLOAT(0.8f), FLOAT(1.2f));
    uint8_t *expected = job_expect_bytes_within_one(job, out);
    for (int i = 0; i < 4 * PIXELS; i += 4) {
        float grey = 0.299f * in[i] + 0.587f * in[i + 1] + 0.114f * in[i + 2];
        for (int k = 0; k < 3; k++)
            expected[i + k] = lrintf(
                255 * powf(fminf(fmaxf((grey + 1.2f * (in[i + k] - grey)) / 255, 0), 1), 0.8f));
        expected[i + 3] = in[i + 3];
    }
}

CASE(rgb_to_grey)
{
    enum { WIDTH = 2560, HEIGHT = 1440 };
    uint8_t *rgb = job_random_bytes(job, 3 * WIDTH * HEIGHT),
            *grey = job_zeros(job, WIDTH * HEIGHT);
    LAUNCH(RANGE(WIDTH, HEIGHT), RANGE(16, 16), ARRAY(rgb), ARRAY(grey), INT(WIDTH), INT(HEIGHT));
    uint8_t *expected = job_expect_exactly(job, grey);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        expected[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2] + 128) / 256;
}

CASE(image_rotate)
{
    enum { SIDE = 640, FLOATS = 4 * SIDE * SIDE };
    float *in = job_random_floats(job, FLOATS, 0, 1), *out = job_zeros(job, sizeof(float[FLOATS]));
    job_make_image(job, in, CL_FLOAT, SIDE, SIDE);
    job_make_image(job, out, CL_FLOAT, SIDE, SIDE);
    LAUNCH(RANGE(SIDE, SIDE), ANY, ARRAY(in), ARRAY(out), FLOAT(0.96f), FLOAT(0.28f));
    float *expected = job_expect_floats(job, out, 1e-3);
    for (int i = 0; i < FLOATS; i += 7) {
        int column = i / 4 % SIDE, row = i / 4 / SIDE;
        double centre = (SIDE - 1) / 2.0, dx = column - centre, dy = row - centre;
        double x = centre + 0.96 * dx - 0.28 * dy, y = centre + 0.28 * dx + 0.96 * dy;
        expected[i] = 0;
        for (int corner = 0; corner < 4; corner++) {
            int near_x = (int)floor(x) + corner % 2, near_y = (int)floor(y) + corner / 2;
            double weight = (1 - fabs(x - near_x)) * (1 - fabs(y - near_y));
            expected[i] += weight * in[4 * clamped_index(near_x, near_y, SIDE, SIDE) + i % 4];
        }
    }
}

CASE(image_sharpen)
{
    enum { WIDTH = 800, HEIGHT = 480, BYTES = 4 * WIDTH * HEIGHT };
    uint8_t *in = job_random_bytes(job, BYTES), *out = job_zeros(job, BYTES);
    job_make_image(job, in, CL_UNORM_INT8, WIDTH, HEIGHT);
    job_make_image(job, out, CL_UNORM_INT8, WIDTH, HEIGHT);
    LAUNCH(RANGE(WIDTH, HEIGHT), RANGE(16, 16), ARRAY(in), ARRAY(out));
    uint8_t *expected = job_expect_bytes_within_one(job, out);
    for (int i = 0; i < BYTES; i++) {
        int x = i / 4 % WIDTH, y = i / 4 / WIDTH;
        int around = in[i - 4 * (x > 0)] + in[i + 4 * (x < WIDTH - 1)] +
                     in[i - 4 * WIDTH * (y > 0)] + in[i + 4 * WIDTH * (y < HEIGHT - 1)];
        expected[i] = clamped(5 * in[i] - around, 0, 255);
    }
}
