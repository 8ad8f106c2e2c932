// The distance to a lattice of balls above a floor.
float scene(float3 p)
{
    float3 cell = p - floor(p) - 0.5f;
    return fmin(length(cell) - 0.25f, p.y + 1.5f);
}

kernel void ray_march(global float *depth, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    float3 direction = normalize((float3)(x - 0.5f * width, y - 0.5f * height, height));
    float t = 0.0f;
    for (int i = 0; i < 48; i++) {
        float d = scene(t * direction);
        if (d < 0.001f || t > 12.0f)
            break;
        t += d;
    }
    depth[y * width + x] = t;
}
