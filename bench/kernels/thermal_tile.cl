#define B 16

// A tile with a halo, which the work-items on the group's edge load.
__kernel void thermal_tile(__global const float *heat, __global const float *power,
                           __global float *next, int cols, int rows, float rate)
{
    __local float tile[B + 2][B + 2];
    int x = get_global_id(0), y = get_global_id(1);
    int lx = get_local_id(0) + 1, ly = get_local_id(1) + 1;

    tile[ly][lx] = heat[y * cols + x];
    if (lx == 1)
        tile[ly][0] = heat[y * cols + max(x - 1, 0)];
    if (lx == B)
        tile[ly][B + 1] = heat[y * cols + min(x + 1, cols - 1)];
    if (ly == 1)
        tile[0][lx] = heat[max(y - 1, 0) * cols + x];
    if (ly == B)
        tile[B + 1][lx] = heat[min(y + 1, rows - 1) * cols + x];
    barrier(CLK_LOCAL_MEM_FENCE);

    float t = tile[ly][lx];
    float flow = tile[ly][lx - 1] + tile[ly][lx + 1] + tile[ly - 1][lx] + tile[ly + 1][lx] - 4 * t;
    next[y * cols + x] = t + rate * (power[y * cols + x] + flow);
}
