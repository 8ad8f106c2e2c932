__kernel void bilateral(__global const float4 *in, __global float4 *out, int width, int height,
                        float space, float range)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 centre = in[at.y * width + at.x];
    float4 sum = 0.0f;
    float total = 0.0f;
    for (int dy = -2; dy <= 2; dy++) {
        for (int dx = -2; dx <= 2; dx++) {
            int2 p = at + (int2)(dx, dy);
            if (p.x < 0 || p.y < 0 || p.x >= width || p.y >= height)
                continue;
            float4 pixel = in[p.y * width + p.x];
            float4 difference = pixel - centre;
            float weight = exp(-space * (dx * dx + dy * dy) - range * dot(difference, difference));
            sum += weight * pixel;
            total += weight;
        }
    }
    out[at.y * width + at.x] = sum / total;
}
