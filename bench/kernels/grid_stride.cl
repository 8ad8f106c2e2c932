// A few groups step through the whole array, as an array library's kernels do.
kernel void grid_stride(global float *out, global const float *left, global const float *right,
                        long n)
{
    for (long i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = left[i] + 2 * right[i];
}
