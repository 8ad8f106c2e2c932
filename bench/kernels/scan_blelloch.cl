// An exclusive scan of each group's 2 * local size elements: an up-sweep and a down-sweep.
__kernel void scan_blelloch(__global const uint *in, __global uint *out, __local uint *temp)
{
    int tid = get_local_id(0), gid = get_global_id(0);
    int n = 2 * get_local_size(0);
    temp[2 * tid] = in[2 * gid];
    temp[2 * tid + 1] = in[2 * gid + 1];

    int offset = 1;
    for (int d = n >> 1; d > 0; d >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tid < d)
            temp[offset * (2 * tid + 2) - 1] += temp[offset * (2 * tid + 1) - 1];
        offset *= 2;
    }
    if (tid == 0)
        temp[n - 1] = 0;
    for (int d = 1; d < n; d *= 2) {
        offset >>= 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (tid < d) {
            int left = offset * (2 * tid + 1) - 1, right = offset * (2 * tid + 2) - 1;
            uint carried = temp[left];
            temp[left] = temp[right];
            temp[right] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * gid] = temp[2 * tid];
    out[2 * gid + 1] = temp[2 * tid + 1];
}
