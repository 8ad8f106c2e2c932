#define RADIUS 4

__kernel void wave3d(__global const float *now, __global const float *before, __global float *after,
                     __constant float *weights, int side)
{
    size_t x = get_global_id(0) + RADIUS, y = get_global_id(1) + RADIUS;
    size_t z = get_global_id(2) + RADIUS;
    size_t plane = (size_t)side * side;
    size_t at = z * plane + y * side + x;

    float laplacian = weights[0] * now[at];
    for (int r = 1; r <= RADIUS; r++)
        laplacian += weights[r] * (now[at + r] + now[at - r] + now[at + r * side] +
                                   now[at - r * side] + now[at + r * plane] + now[at - r * plane]);
    after[at] = 2.0f * now[at] - before[at] + laplacian;
}
