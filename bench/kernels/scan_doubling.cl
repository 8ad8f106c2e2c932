// An inclusive scan of each group's elements, doubling the distance at each step.
kernel void scan_doubling(global const int *in, global int *out)
{
    local int sums[256];
    const size_t lid = get_local_id(0);
    sums[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t distance = 1; distance < get_local_size(0); distance <<= 1) {
        int earlier = lid >= distance ? sums[lid - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lid] += earlier;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[lid];
}
