//! arguments: zeros(33) ints(210, 0, 10) zeros(210)
//! launch: global(210) local(70)
kernel void test(global int *out, global const int *in, global int *claimed)
{
    __local int bins[11];
    int mine = get_local_id(0), value = in[get_global_id(0)];
    if (mine < 11)
        bins[mine] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[value]);
    if (value & 1)
        claimed[get_group_id(0) * 70 + atomic_add(&bins[10], 1)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (mine < 11)
        out[get_group_id(0) * 11 + mine] = bins[mine];
}
