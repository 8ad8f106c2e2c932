// Diffusion on a ring of MPI ranks. Each holds a band of rows on its own device, and swaps its edge
// rows with its neighbours through mapped buffers, which on a CPU copy nothing.
//
//     tools/run mpirun -n 2 --bind-to core build/examples/halo_exchange
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

// A band has a halo row above its ROWS, and one below.
enum { WIDTH = 512, ROWS = 128, STEPS = 40, BAND_BYTES = sizeof(int) * WIDTH * (ROWS + 2) };

static const char *source =
    "kernel void diffuse(global const int *now, global int *next)\n"
    "{\n"
    "    int width = get_global_size(0), x = get_global_id(0), row = get_global_id(1) * width;\n"
    "    next[row + x] = (now[row - width + x] + now[row + width + x] +\n"
    "                     now[row + (x + 1) % width] + now[row + (x + width - 1) % width]) / 4;\n"
    "}\n";

struct band {
    int rank, ranks;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffers[2];
    cl_uint compute_units;
};

static void check(cl_int code, const char *call)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "%s failed with code %d\n", call, code);
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static int initial_heat(int cell)
{
    return (int)(cell * 2654435761u >> 12);
}

static void open_device(struct band *band)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int code;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint),
                          &band->compute_units, NULL),
          "clGetDeviceInfo");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code, "clCreateContext");
    band->queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    check(code, "clCreateCommandQueueWithProperties");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "clBuildProgram");
    band->kernel = clCreateKernel(program, "diffuse", &code);
    check(code, "clCreateKernel");
    for (int i = 0; i < 2; i++) {
        band->buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, BAND_BYTES, NULL, &code);
        check(code, "clCreateBuffer");
    }
    clReleaseProgram(program);
    clReleaseContext(context);
}

static int *map(const struct band *band, int step)
{
    cl_int code;
    int *cells =
        clEnqueueMapBuffer(band->queue, band->buffers[step % 2], CL_TRUE,
                           CL_MAP_READ | CL_MAP_WRITE, 0, BAND_BYTES, 0, NULL, NULL, &code);
    check(code, "clEnqueueMapBuffer");
    return cells;
}

// Takes the band's mapped cells before the step, and returns them as they are after it.
static int *advance(const struct band *band, int step, int *cells)
{
    int above = (band->rank + band->ranks - 1) % band->ranks,
        below = (band->rank + 1) % band->ranks;
    MPI_Sendrecv(&cells[WIDTH], WIDTH, MPI_INT, above, 0, &cells[(ROWS + 1) * WIDTH], WIDTH,
                 MPI_INT, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&cells[ROWS * WIDTH], WIDTH, MPI_INT, below, 1, cells, WIDTH, MPI_INT, above, 1,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(clEnqueueUnmapMemObject(band->queue, band->buffers[step % 2], cells, 0, NULL, NULL),
          "clEnqueueUnmapMemObject");

    size_t offset[] = {0, 1}, size[] = {WIDTH, ROWS};
    for (cl_uint i = 0; i < 2; i++)
        check(clSetKernelArg(band->kernel, i, sizeof(cl_mem), &band->buffers[(step + i) % 2]),
              "clSetKernelArg");
    check(clEnqueueNDRangeKernel(band->queue, band->kernel, 2, offset, size, NULL, 0, NULL, NULL),
          "clEnqueueNDRangeKernel");
    return map(band, step + 1);
}

// Solves the whole ring in plain C, and counts the band's cells that differ.
static int count_wrong(const struct band *band, const int *cells)
{
    int count = WIDTH * ROWS * band->ranks, wrong = 0;
    int (*grids)[count] = malloc(2 * sizeof *grids);
    for (int i = 0; i < count; i++)
        grids[0][i] = initial_heat(i);
    for (int step = 0; step < STEPS; step++) {
        const int *now = grids[step % 2];
        for (int i = 0; i < count; i++) {
            const int *row = &now[i / WIDTH * WIDTH];
            grids[!(step % 2)][i] = (now[(i + WIDTH) % count] + now[(i + count - WIDTH) % count] +
                                     row[(i + 1) % WIDTH] + row[(i + WIDTH - 1) % WIDTH]) /
                                    4;
        }
    }
    for (int i = 0; i < WIDTH * ROWS; i++)
        wrong += cells[WIDTH + i] != grids[STEPS % 2][band->rank * WIDTH * ROWS + i];
    free(grids);
    return wrong;
}

int main(int argc, char **argv)
{
    struct band band;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &band.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &band.ranks);
    open_device(&band);

    int *cells = map(&band, 0);
    for (int i = 0; i < WIDTH * ROWS; i++)
        cells[WIDTH + i] = initial_heat(band.rank * WIDTH * ROWS + i);
    for (int step = 0; step < STEPS; step++)
        cells = advance(&band, step, cells);

    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int wrong = count_wrong(&band, cells);
    printf("rank %d: %u compute units on its %d CPUs, %d wrong cells\n", band.rank,
           band.compute_units, CPU_COUNT(&allowed), wrong);
    MPI_Finalize();
    return wrong || (int)band.compute_units > CPU_COUNT(&allowed);
}
