__kernel void reduce_tree(__global const float *in, __global float *sums, __local float *scratch,
                          unsigned int n)
{
    unsigned int tid = get_local_id(0);
    unsigned int i = get_global_id(0);
    scratch[tid] = (i < n) ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (unsigned int s = get_local_size(0) / 2; s > 0; s >>= 1) {
        if (tid < s)
            scratch[tid] += scratch[tid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (tid == 0)
        sums[get_group_id(0)] = scratch[0];
}
