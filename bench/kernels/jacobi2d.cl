__kernel void jacobi2d(__global const float *u, __global float *next, int nx, int ny)
{
    int i = get_global_id(0), j = get_global_id(1);
    if (i > 0 && i < nx - 1 && j > 0 && j < ny - 1) {
        int c = j * nx + i;
        next[c] = 0.25f * (u[c - 1] + u[c + 1] + u[c - nx] + u[c + nx]);
    }
}
