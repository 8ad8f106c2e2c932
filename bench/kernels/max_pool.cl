__kernel void max_pool(const int total, __global const float *in, __global float *out,
                       const int side, const int pooled, const int window, const int stride)
{
    for (int index = get_global_id(0); index < total; index += get_global_size(0)) {
        const int px = index % pooled;
        const int py = (index / pooled) % pooled;
        const int plane = index / pooled / pooled;
        const int x_end = min(px * stride + window, side), y_end = min(py * stride + window, side);
        float best = -FLT_MAX;
        for (int y = py * stride; y < y_end; ++y)
            for (int x = px * stride; x < x_end; ++x)
                best = fmax(best, in[(plane * side + y) * side + x]);
        out[index] = best;
    }
}
