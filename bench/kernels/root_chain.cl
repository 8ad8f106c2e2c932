// One long chain of dependent operations, through the CPU's estimate of a reciprocal root.
kernel void root_chain(global float *out, global const float *in, int steps)
{
    float seed = in[get_global_id(0)], value = seed;
    for (int i = 0; i < steps; i++)
        value = native_rsqrt(value + seed);
    out[get_global_id(0)] = value;
}
