// A loop fills a private array before a barrier, and another reads it after.
kernel void kept_weights(global float *out, global const float *in, int taps, int n)
{
    local float shared[64];
    float weights[32];
    for (int tap = 0; tap < taps; tap++)
        weights[tap] = in[tap * n + get_global_id(0)];
    shared[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int i = 0; i < 64; i++)
        for (int tap = 0; tap < taps; tap++)
            sum += shared[i] * weights[tap];
    out[get_global_id(0)] = sum;
}
