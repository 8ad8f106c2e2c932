#define BLOCK 16

__kernel void transpose(__global const float *in, __global float *out, int width, int height)
{
    __local float tile[BLOCK][BLOCK + 1];
    unsigned int x = get_global_id(0);
    unsigned int y = get_global_id(1);
    if (x < width && y < height)
        tile[get_local_id(1)][get_local_id(0)] = in[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);

    x = get_group_id(1) * BLOCK + get_local_id(0);
    y = get_group_id(0) * BLOCK + get_local_id(1);
    if (x < height && y < width)
        out[y * height + x] = tile[get_local_id(0)][get_local_id(1)];
}
