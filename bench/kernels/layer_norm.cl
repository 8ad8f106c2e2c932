// One work-item for each row.
kernel void layer_norm(global const float *in, global const float *scale, global float *out, int width)
{
    int base = get_global_id(0) * width;
    float mean = 0.0f, variance = 0.0f;
    for (int i = 0; i < width; i++)
        mean += in[base + i];
    mean /= width;
    for (int i = 0; i < width; i++)
        variance += (in[base + i] - mean) * (in[base + i] - mean);
    float inverse = rsqrt(variance / width + 1e-5f);
    for (int i = 0; i < width; i++)
        out[base + i] = (in[base + i] - mean) * inverse * scale[i];
}
