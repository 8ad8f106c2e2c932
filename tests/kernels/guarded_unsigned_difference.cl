// `lid - gap` wraps in the work-items that the guard stops, and the first lane is one of them.
//! arguments: zeros(1536) ints(512, 1, 999) int(3)
//! launch: global(512) local(256)
//! launch: global(64) local(16)
kernel void test(global uint *out, global const uint *in, int rounds)
{
    __local uint moved[256];
    uint lid = get_local_id(0), gid = get_global_id(0), gap = rounds;
    for (int round = 0; round < rounds; round++)
        if (lid >= gap)
            out[gid + round * 512] = lid - gap;
    moved[lid] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid >= gap)
        moved[lid - gap] = in[gid];
    for (uint step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint left = lid >= step ? moved[lid - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        moved[lid] += left;
    }
    out[gid] += moved[lid];
}
