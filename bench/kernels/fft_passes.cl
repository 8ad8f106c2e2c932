float2 multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

// One radix-2 pass of a Stockham transform. The second dimension is the batch.
__kernel void fft_passes(__global const float2 *in, __global float2 *out, int span)
{
    int i = get_global_id(0), pairs = get_global_size(0);
    in += get_global_id(1) * 2 * pairs;
    out += get_global_id(1) * 2 * pairs;

    int k = i & (span - 1);
    float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
    float2 even = in[i];
    float2 odd = multiply(in[i + pairs], (float2)(cosine, sine));
    int j = 2 * i - k;
    out[j] = even + odd;
    out[j + span] = even - odd;
}
