//! arguments: zeros(8192) ints(8192, 0, 4096)
//! launch: global(largest) local(largest)
kernel void test(global uint *out, global const int *in)
{
    uint large[4096];
    uint i = get_global_id(0);
    for (uint at = in[i] % 512; at < 4096; at += 512)
        large[at] = at + 7 * i;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = large[in[i]];
}
