#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void heat3d_flat(__global const double *u, __global double *next, int nx, int ny, int nz,
                          double rate)
{
    int index = get_global_id(0);
    if (index >= nx * ny * nz)
        return;
    int x = index % nx;
    int y = (index / nx) % ny;
    int z = index / (nx * ny);

    double centre = u[index];
    double west = x == 0 ? centre : u[index - 1];
    double east = x == nx - 1 ? centre : u[index + 1];
    double south = y == 0 ? centre : u[index - nx];
    double north = y == ny - 1 ? centre : u[index + nx];
    double below = z == 0 ? centre : u[index - nx * ny];
    double above = z == nz - 1 ? centre : u[index + nx * ny];
    next[index] = centre + rate * (west + east + south + north + below + above - 6.0 * centre);
}
