#include "bench/measure/job.h"

CASE(jacobi2d)
{
    enum { NX = 2000, NY = 2000 };
    float *in = job_random_floats(job, NX * NY, 0, 1),
          *out = job_zeros(job, sizeof(float[NX * NY]));
    LAUNCH(RANGE(NX, NY), RANGE(16, 16), ARRAY(in), ARRAY(out), INT(NX), INT(NY));
    float *expected = job_expect_floats(job, out, 1e-6);
    for (int i = 0; i < NX * NY; i++) {
        bool inside = i % NX > 0 && i % NX < NX - 1 && i / NX > 0 && i / NX < NY - 1;
        expected[i] = inside ? (in[i - 1] + in[i + 1] + in[i - NX] + in[i + NX]) / 4 : 0;
    }
}

CASE(heat3d_flat)
{
    enum { SIDE = 100, CELLS = SIDE * SIDE * SIDE };
    double *in = job_random_doubles(job, CELLS, 0, 1), *out = job_zeros(job, sizeof(double[CELLS]));
    LAUNCH(RANGE((CELLS + 255) / 256 * 256), RANGE(256), ARRAY(in), ARRAY(out), INT(SIDE),
           INT(SIDE), INT(SIDE), DOUBLE(0.1));
    double *expected = job_expect_doubles(job, out, 1e-13);
    for (int i = 0; i < CELLS; i++) {
        double flow = 0;
        for (int stride = 1; stride < CELLS; stride *= SIDE) {
            int position = i / stride % SIDE;
            flow += position > 0 ? in[i - stride] - in[i] : 0;
            flow += position < SIDE - 1 ? in[i + stride] - in[i] : 0;
        }
        expected[i] = in[i] + 0.1 * flow;
    }
}

CASE(wave3d)
{
    enum { RADIUS = 4, INNER = 96, SIDE = INNER + 2 * RADIUS, CELLS = SIDE * SIDE * SIDE };
    float *now = job_random_floats(job, CELLS, -1, 1),
          *before = job_random_floats(job, CELLS, -1, 1);
    float *after = job_zeros(job, sizeof(float[CELLS])),
          *weights = job_random_floats(job, RADIUS + 1, -1, 1);
    LAUNCH(RANGE(INNER, INNER, INNER), RANGE(32, 4, 2), ARRAY(now), ARRAY(before), ARRAY(after),
           ARRAY(weights), INT(SIDE));
    float *expected = job_expect_floats(job, after, 1e-5);
    for (int i = 0; i < INNER * INNER * INNER; i += 7) {
        int at = ((i / INNER / INNER + RADIUS) * SIDE + i / INNER % INNER + RADIUS) * SIDE +
                 i % INNER + RADIUS;
        expected[at] = (2 + weights[0]) * now[at] - before[at];
        for (int reach = 1; reach <= RADIUS; reach++)
            for (int stride = 1; stride < CELLS; stride *= SIDE)
                expected[at] +=
                    weights[reach] * (now[at + reach * stride] + now[at - reach * stride]);
    }
}

CASE(thermal_tile)
{
    enum { SIDE = 1280, CELLS = SIDE * SIDE };
    float *heat = job_random_floats(job, CELLS, 0, 1), *power = job_random_floats(job, CELLS, 0, 1);
    float *next = job_zeros(job, sizeof(float[CELLS]));
    LAUNCH(RANGE(SIDE, SIDE), RANGE(16, 16), ARRAY(heat), ARRAY(power), ARRAY(next), INT(SIDE),
           INT(SIDE), FLOAT(0.1f));
    float *expected = job_expect_floats(job, next, 1e-6);
    for (int i = 0; i < CELLS; i++) {
        int x = i % SIDE, y = i / SIDE;
        float around = heat[i - (x > 0)] + heat[i + (x < SIDE - 1)] + heat[i - (y > 0) * SIDE] +
                       heat[i + (y < SIDE - 1) * SIDE];
        expected[i] = heat[i] + 0.1f * (power[i] + around - 4 * heat[i]);
    }
}

CASE(life)
{
    enum { WIDTH = 800, HEIGHT = 600 };
    uint8_t *cells = job_zeros(job, WIDTH * HEIGHT), *next = job_zeros(job, WIDTH * HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        cells[i] = job_random(job, 3) == 0;
    LAUNCH(RANGE(WIDTH, HEIGHT), ANY, ARRAY(cells), ARRAY(next), INT(WIDTH), INT(HEIGHT));
    uint8_t *expected = job_expect_exactly(job, next);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int alive = 0;
        for (int j = 0; j < 9; j++)
            alive += cells[(i / WIDTH + j / 3 + HEIGHT - 1) % HEIGHT * WIDTH +
                           (i + j % 3 + WIDTH - 1) % WIDTH];
        expected[i] = alive == 3 || (alive == 4 && cells[i]);
    }
}

enum { LATTICE_X = 640, LATTICE_Y = 400, LATTICE_CELLS = LATTICE_X * LATTICE_Y };

static void collide(const float *in, float *out, int cell, bool solid)
{
    static const int step_x[] = {0, 1, 0, -1, 0, 1, -1, -1, 1},
                     step_y[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    static const int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    double arriving[9], density = 0, flow_x = 0, flow_y = 0;
    for (int i = 0; i < 9; i++) {
        int x = (cell + LATTICE_X - step_x[i]) % LATTICE_X;
        int y = (cell / LATTICE_X + LATTICE_Y - step_y[i]) % LATTICE_Y;
        density += arriving[i] = in[i * LATTICE_CELLS + y * LATTICE_X + x];
        flow_x += step_x[i] * arriving[i];
        flow_y += step_y[i] * arriving[i];
    }
    double speed2 = (flow_x * flow_x + flow_y * flow_y) / (density * density);
    for (int i = 0; i < 9; i++) {
        double along = 3 * (step_x[i] * flow_x + step_y[i] * flow_y) / density;
        double weight = (i == 0 ? 16 : i < 5 ? 4 : 1) / 36.0;
        double balance = weight * density * (1 + along + along * along / 2 - 1.5 * speed2);
        out[i * LATTICE_CELLS + cell] =
            solid ? arriving[opposite[i]] : arriving[i] + 1.25 * (balance - arriving[i]);
    }
}

CASE(lattice_boltzmann)
{
    float *in = job_random_floats(job, 9 * LATTICE_CELLS, 0.05f, 0.2f),
          *out = job_zeros(job, sizeof(float[9 * LATTICE_CELLS]));
    uint8_t *solid = job_zeros(job, LATTICE_CELLS);
    for (int y = 0; y < LATTICE_Y; y++)
        for (int x = 0; x < LATTICE_X; x++)
            solid[y * LATTICE_X + x] = hypot(x - 150, y - 200) < 60;
    LAUNCH(RANGE(LATTICE_X, LATTICE_Y), RANGE(64, 1), ARRAY(in), ARRAY(out), ARRAY(solid),
           INT(LATTICE_X), INT(LATTICE_Y), FLOAT(1.25f));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < LATTICE_CELLS; i += 3)
        collide(in, expected, i, solid[i]);
}
