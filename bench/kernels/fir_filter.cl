__kernel void fir_filter(__global const float *signal, __constant float *taps, __global float *out,
                         const uint tap_count)
{
    const size_t i = get_global_id(0);
    float sum = 0.0f;
    for (uint t = 0; t < tap_count; t++)
        sum = mad(taps[t], signal[i + t], sum);
    out[i] = sum;
}
