//! divergent barriers
//! arguments: zeros(128) ints(128, 0, 99) int(101)
//! launch: global(128) local(64)
kernel void test(global int *out, global const int *in, int count)
{
    __local int slots[64];
    int i = get_global_id(0), mine = get_local_id(0);
    if (i >= count)
        return;
    slots[mine] = in[i];
    if (in[i] < 20)
        return;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = slots[mine / 2] + in[i];
}
