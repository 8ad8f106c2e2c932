// Unsharp masking of a picture's brightness, and then its edges.
#define PIXEL(picture, dx, dy) picture[clamp(y + (dy), 0, h - 1) * w + clamp(x + (dx), 0, w - 1)]

__kernel void brightness(__global const uchar4 *in, __global float *out, int w)
{
    int at = get_global_id(1) * w + get_global_id(0);
    out[at] = 0.3f * in[at].x + 0.59f * in[at].y + 0.11f * in[at].z;
}

__kernel void blur(__global const float *in, __global float *out, int w, int h, int dx, int dy)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * w + x] = 0.25f * PIXEL(in, -dx, -dy) + 0.5f * in[y * w + x] + 0.25f * PIXEL(in, dx, dy);
}

__kernel void sharpen(__global float *picture, __global const float *blurred, int w)
{
    int at = get_global_id(1) * w + get_global_id(0);
    picture[at] += 1.5f * (picture[at] - blurred[at]);
}

__kernel void edges(__global const float *in, __global float *out, int w, int h)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * w + x] =
        fabs(PIXEL(in, 1, 0) - PIXEL(in, -1, 0)) + fabs(PIXEL(in, 0, 1) - PIXEL(in, 0, -1));
}
