// Divergent loops, one for each pixel.
#include "bench/measure/job.h"

CASE(mandelbrot)
{
    enum { WIDTH = 512, HEIGHT = 384, LIMIT = 200 };
    const float left = -2.125f, top = -1.125f, step = 3.0f / WIDTH;
    int *counts = job_zeros(job, sizeof(int[WIDTH * HEIGHT]));
    LAUNCH(RANGE(WIDTH, HEIGHT), RANGE(16, 16), ARRAY(counts), FLOAT(left), FLOAT(top), FLOAT(step),
           INT(LIMIT));
    int *expected = job_expect_exactly(job, counts);
    job_allow_outliers(job, 0.005);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int column = i % WIDTH, row = i / WIDTH;
        for (float x = 0, y = 0; x * x + y * y <= 4 && expected[i] < LIMIT; expected[i]++) {
            float next = x * x - y * y + (left + column * step);
            y = 2 * x * y + (top + row * step);
            x = next;
        }
    }
}

struct vector {
    double x, y, z;
};

struct sphere {
    float x, y, z, radius, shade, mirror;
};

static double dot(struct vector left, struct vector right)
{
    return left.x * right.x + left.y * right.y + left.z * right.z;
}

static struct vector moved(struct vector from, double distance, struct vector along)
{
    return (struct vector){from.x + distance * along.x, from.y + distance * along.y,
                           from.z + distance * along.z};
}

static struct vector unit(struct vector vector)
{
    return moved((struct vector){0}, 1 / sqrt(dot(vector, vector)), vector);
}

static struct vector from_centre(const struct sphere *sphere, struct vector point)
{
    return moved(point, -1, (struct vector){sphere->x, sphere->y, sphere->z});
}

static double trace(const struct sphere *spheres, int count, struct vector origin,
                    struct vector direction, int bounces)
{
    const struct sphere *hit = NULL;
    double nearest = INFINITY;
    for (int i = 0; i < count; i++) {
        struct vector offset = from_centre(&spheres[i], origin);
        double along = -dot(offset, direction);
        double root = along - sqrt(along * along - dot(offset, offset) +
                                   spheres[i].radius * spheres[i].radius);
        if (root > 0.01 && root < nearest) {
            nearest = root;
            hit = &spheres[i];
        }
    }
    if (!hit)
        return 0.5 + 0.5 * direction.y;
    origin = moved(origin, nearest, direction);
    struct vector normal = unit(from_centre(hit, origin));
    direction = moved(direction, -2 * dot(direction, normal), normal);
    double mirrored = bounces > 1 ? trace(spheres, count, origin, direction, bounces - 1) : 0;
    return hit->shade * fmax(normal.y, 0) + hit->mirror * mirrored;
}

CASE(ray_spheres)
{
    enum { SIDE = 400, SPHERES = 24 };
    struct sphere *spheres = (struct sphere *)job_random_floats(job, SPHERES * 6, 0, 1);
    for (struct sphere *ball = spheres; ball < spheres + SPHERES; ball++)
        *ball = (struct sphere){8 * ball->x - 4, 8 * ball->y - 4,
                                6 + 4 * ball->z, 0.4f + 0.6f * ball->radius,
                                ball->shade,     ball->mirror};
    float *image = job_zeros(job, sizeof(float[SIDE * SIDE]));
    LAUNCH(RANGE(SIDE * SIDE), RANGE(64), ARRAY(spheres), INT(SPHERES), ARRAY(image), INT(SIDE));
    float *expected = job_expect_floats(job, image, 1e-3);
    job_allow_outliers(job, 0.005);
    for (int i = 0; i < SIDE * SIDE; i += 7) {
        int x = i % SIDE, y = i / SIDE;
        struct vector direction = {(double)x / SIDE - 0.5, (double)y / SIDE - 0.5, 1};
        expected[i] = trace(spheres, SPHERES, (struct vector){0}, unit(direction), 3);
    }
}

static double march(struct vector direction)
{
    double depth = 0;
    for (int step = 0; step < 48; step++) {
        struct vector at = moved((struct vector){0}, depth, direction);
        struct vector cell = {at.x - floor(at.x) - 0.5, at.y - floor(at.y) - 0.5,
                              at.z - floor(at.z) - 0.5};
        double distance = fmin(sqrt(dot(cell, cell)) - 0.25, at.y + 1.5);
        if (distance < 0.001 || depth > 12)
            break;
        depth += distance;
    }
    return depth;
}

CASE(ray_march)
{
    enum { WIDTH = 300, HEIGHT = 220 };
    float *depth = job_zeros(job, sizeof(float[WIDTH * HEIGHT]));
    LAUNCH(RANGE(304, 224), RANGE(8, 8), ARRAY(depth), INT(WIDTH), INT(HEIGHT));
    float *expected = job_expect_floats(job, depth, 1e-3);
    job_allow_outliers(job, 0.005);
    for (int i = 0; i < WIDTH * HEIGHT; i += 7) {
        int x = i % WIDTH, y = i / WIDTH;
        expected[i] = march(unit((struct vector){x - WIDTH / 2.0, y - HEIGHT / 2.0, HEIGHT}));
    }
}
