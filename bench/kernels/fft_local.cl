#define N 256
#define LOG_N 8

uint reverse_bits(uint value)
{
    uint reversed = 0;
    for (int bit = 0; bit < LOG_N; bit++)
        reversed |= ((value >> bit) & 1) << (LOG_N - 1 - bit);
    return reversed;
}

// A whole transform in each group of N / 2, with a table of twiddle factors.
__kernel void fft_local(__global const float2 *in, __global float2 *out, __constant float2 *twiddles)
{
    __local float2 data[N];
    uint t = get_local_id(0), base = get_group_id(0) * N;
    data[reverse_bits(t)] = in[base + t];
    data[reverse_bits(t + N / 2)] = in[base + t + N / 2];
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint span = 1; span < N; span *= 2) {
        uint k = t % span, top = (t / span) * 2 * span + k;
        float2 w = twiddles[k * (N / 2 / span)];
        float2 a = data[top], b = data[top + span];
        b = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
        data[top] = a + b;
        data[top + span] = a - b;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[base + t] = data[t];
    out[base + t + N / 2] = data[t + N / 2];
}
