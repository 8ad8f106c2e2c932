__kernel void blur_clamped(__global const float *in, __global float *out, __constant float *mask,
                           int radius, int width, int height)
{
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float sum = 0.0f;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int sx = clamp(x + dx, 0, width - 1), sy = clamp(y + dy, 0, height - 1);
            sum += mask[(dy + radius) * (2 * radius + 1) + dx + radius] * in[sy * width + sx];
        }
    }
    out[y * width + x] = sum;
}
