// The output is larger than the caches, and is never read.
kernel void triad(global float *out, global const float *left, global const float *right)
{
    size_t i = get_global_id(0);
    out[i] = left[i] + 2 * right[i];
}
