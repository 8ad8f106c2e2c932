//! options: -cl-std=CL3.0
//! arguments: zeros(703) ints(703, 0, 99)
//! launch: global(37, 19) local(16, 4)
//! launch: global(703, 1) local(64, 1)
kernel void test(global int *out, global const int *in)
{
    __local int tile[64];
    int count = get_local_size(0) * get_local_size(1);
    int mine = get_local_id(1) * get_local_size(0) + get_local_id(0);
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    tile[mine] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[count - 1 - mine] + 100 * count + 10000 * get_enqueued_local_size(0);
}
