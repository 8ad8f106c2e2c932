//! divergent barriers
//! arguments: zeros(90) ints(90, 0, 6)
//! launch: global(90) local(45)
kernel void test(global uint *out, global const int *in)
{
    uint i = get_global_id(0), mix = i;
    int round = 0;
    for (; round < in[i]; round++) {
        mix = mix * 33 + in[round];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = mix * 8 + round;
}
