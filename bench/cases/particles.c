#include "bench/measure/job.h"

// The vector from one particle to another, and its squared length.
static double separation(const float *from, const float *to, double *offset)
{
    for (int i = 0; i < 3; i++)
        offset[i] = (double)to[i] - from[i];
    return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

CASE(nbody)
{
    enum { N = 3072, GROUP = 256 };
    float *bodies = job_random_floats(job, 4 * N, 0, 8),
          *out = job_zeros(job, sizeof(float[4 * N]));
    LAUNCH(RANGE(N), RANGE(GROUP), ARRAY(bodies), ARRAY(out), INT(N), FLOAT(0.25f),
           LOCAL(sizeof(float[4 * GROUP])));
    float *expected = job_expect_floats(job, out, 1e-3);
    for (int i = 0; i < N; i += 11) {
        memset(&expected[4 * i], 0, sizeof(float[4]));
        for (int j = 0; j < N; j++) {
            double offset[3], distance2 = separation(&bodies[4 * i], &bodies[4 * j], offset) + 0.25;
            for (int k = 0; k < 3; k++)
                expected[4 * i + k] +=
                    offset[k] * bodies[4 * j + 3] / (distance2 * sqrt(distance2));
        }
    }
}

// Atoms lie near the points of a cubic lattice, and each lists 48 of those within two steps.
CASE(lennard_jones)
{
    enum { SIDE = 32, ATOMS = SIDE * SIDE * SIDE, NEIGHBOURS = 48 };
    const float cutoff2 = 6.25f;
    float *positions = job_random_floats(job, 4 * ATOMS, 0, 0.125f),
          *forces = job_zeros(job, sizeof(float[4 * ATOMS]));
    int *neighbours = job_zeros(job, sizeof(int[ATOMS * NEIGHBOURS]));
    for (int i = 0; i < ATOMS; i++)
        for (int k = 0, place = i; k < 3; k++, place /= SIDE)
            positions[4 * i + k] += place % SIDE;
    LAUNCH(RANGE(ATOMS), RANGE(128), ARRAY(positions), ARRAY(neighbours), ARRAY(forces),
           INT(NEIGHBOURS), FLOAT(cutoff2), INT(ATOMS));
    float *expected = memset(job_expect_floats(job, forces, 1e-3), 0, sizeof(float[4 * ATOMS]));
    job_allow_outliers(job, 1e-4);
    for (int j = 0; j < ATOMS * NEIGHBOURS; j++) {
        int atom = j % ATOMS, cell = (63 + job_random(job, 124)) % 125;
        neighbours[j] =
            (atom + ATOMS + ((cell / 25 - 2) * SIDE + cell / 5 % 5 - 2) * SIDE + cell % 5 - 2) %
            ATOMS;
        double offset[3],
            distance2 = separation(&positions[4 * neighbours[j]], &positions[4 * atom], offset);
        double inverse6 = 1 / (distance2 * distance2 * distance2);
        for (int k = 0; k < 3 && distance2 < cutoff2; k++)
            expected[4 * atom + k] += offset[k] * inverse6 * (48 * inverse6 - 24) / distance2;
    }
}

CASE(particle_structs)
{
    enum { N = 400000, FIELDS = 7 };
    const float step = 0.01f, gravity = 9.8f, drag = 0.3f, bounce = 0.8f;
    float *in = job_random_floats(job, N * FIELDS, -1, 4),
          *out = job_zeros(job, sizeof(float[N * FIELDS]));
    LAUNCH(RANGE(N), RANGE(64), ARRAY(in), ARRAY(out),
           VALUE(float[4], step, gravity, drag, bounce));
    float *expected = job_expect_floats(job, out, 1e-5);
    for (int i = 0; i < N * FIELDS; i += FIELDS) {
        const float *old = &in[i + 3];
        float *velocity = &expected[i + 3];
        float speed = sqrtf(old[0] * old[0] + old[1] * old[1] + old[2] * old[2]);
        for (int k = 0; k < 3; k++)
            velocity[k] = old[k] * (1 - drag * speed * step);
        velocity[1] -= gravity * step;
        if (in[i + 1] < 0)
            velocity[1] = fabsf(velocity[1]) * bounce;
        for (int k = 0; k < 3; k++)
            expected[i + k] = in[i + k] + velocity[k] * step;
        expected[i + 6] = in[i + 6] + step;
    }
}
