// Sparse matrices and graphs.
#include "bench/measure/job.h"

static int nearby_column(struct job *job, int row, int rows)
{
    return clamped(row - 2000 + (int)job_random(job, 4000), 0, rows - 1);
}

static void describe_csr(struct job *job, int rows, int longest, struct range global)
{
    int *starts = job_zeros(job, (rows + 1) * sizeof(int));
    for (int row = 0; row < rows; row++)
        starts[row + 1] = starts[row] + 1 + job_random(job, longest);
    int *columns = job_zeros(job, starts[rows] * sizeof(int));
    float *values = job_random_floats(job, starts[rows], -1, 1);
    float *x = job_random_floats(job, rows, -1, 1), *y = job_zeros(job, rows * sizeof(float));
    LAUNCH(global, RANGE(128), INT(rows), ARRAY(starts), ARRAY(columns), ARRAY(values), ARRAY(x),
           ARRAY(y));
    float *expected = job_expect_floats(job, y, 1e-5);
    for (int row = 0; row < rows; row++) {
        expected[row] = 0;
        for (int j = starts[row]; j < starts[row + 1]; j++) {
            columns[j] = nearby_column(job, row, rows);
            expected[row] += values[j] * x[columns[j]];
        }
    }
}

CASE(spmv_csr)
{
    describe_csr(job, 128000, 32, RANGE(128000));
}

CASE(spmv_warp)
{
    describe_csr(job, 16000, 160, RANGE(16000 * 32));
}

CASE(spmv_ell)
{
    enum { ROWS = 100000, WIDTH = 14 };
    int *columns = job_zeros(job, sizeof(int[ROWS * WIDTH]));
    double *values = job_random_doubles(job, ROWS * WIDTH, -1, 1);
    double *x = job_random_doubles(job, ROWS, -1, 1), *y = job_zeros(job, sizeof(double[ROWS]));
    LAUNCH(RANGE(16384), RANGE(256), VALUE(cl_ulong, ROWS), INT(WIDTH), ARRAY(columns),
           ARRAY(values), ARRAY(x), ARRAY(y));
    double *expected = job_expect_doubles(job, y, 1e-13);
    for (int row = 0; row < ROWS; row++) {
        int length = WIDTH - job_random(job, 6);
        expected[row] = 0;
        for (int j = 0, at = row; j < WIDTH; j++, at += ROWS) {
            columns[at] = j < length ? nearby_column(job, row, ROWS) : -1;
            expected[row] += j < length ? values[at] * x[columns[at]] : 0;
        }
    }
}

CASE(bfs_level)
{
    enum { NODES = 400000, LEVEL = 2 };
    struct {
        int first, count;
    } *nodes = job_zeros(job, NODES * sizeof *nodes);
    int edge_count = 0;
    for (int i = 0; i < NODES; i++) {
        nodes[i].first = edge_count;
        edge_count += nodes[i].count = 1 + job_random(job, 11);
    }
    int *edges = job_random_ints(job, edge_count, 0, NODES);
    int *depth = job_random_ints(job, NODES, -1, LEVEL + 1);
    char *next = job_zeros(job, NODES);
    LAUNCH(RANGE(782 * 512), RANGE(512), ARRAY(nodes), ARRAY(edges), ARRAY(depth), ARRAY(next),
           INT(LEVEL), INT(NODES));
    char *expected = job_expect_exactly(job, next);
    for (int i = 0; i < NODES; i++)
        for (int j = nodes[i].first; depth[i] == LEVEL && j < nodes[i].first + nodes[i].count; j++)
            expected[edges[j]] = depth[edges[j]] < 0;
}
