// One step of Yee's scheme in two dimensions is these three, each in place.
__kernel void update_ey(__global float *ey, __global const float *hz, float source, int nx, int ny)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * nx + x;
    if (x < nx && y < ny)
        ey[at] = y == 0 ? source : ey[at] - 0.5f * (hz[at] - hz[at - nx]);
}

__kernel void update_ex(__global float *ex, __global const float *hz, int nx, int ny)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * nx + x;
    if (x > 0 && x < nx && y < ny)
        ex[at] -= 0.5f * (hz[at] - hz[at - 1]);
}

__kernel void update_hz(__global float *hz, __global const float *ex, __global const float *ey,
                        int nx, int ny)
{
    int x = get_global_id(0), y = get_global_id(1), at = y * nx + x;
    if (x < nx - 1 && y < ny - 1)
        hz[at] -= 0.7f * (ex[at + 1] - ex[at] + ey[at + nx] - ey[at]);
}
