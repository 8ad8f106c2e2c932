//! arguments: zeros(1024) floats(1024, 0, 9) int(64) int(16)
//! launch: global(64, 16) local(16, 4)
//! launch: global(64, 16)
kernel void test(global float *out, global const float *in, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -3; dx <= 3; dx++)
            sum += in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    out[y * width + x] = sum + in[y * width + (x + width - 1) % width];
}
