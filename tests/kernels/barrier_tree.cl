//! arguments: zeros(512) floats(512, -9, 9) local(256)
//! launch: global(512) local(256)
//! launch: global(64) local(8)
//! launch: global(3) local(1)
kernel void test(global float *out, global const float *in, local float *sums)
{
    uint mine = get_local_id(0);
    sums[mine] = in[get_global_id(0)];
    for (uint reach = get_local_size(0) / 2; reach; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (mine < reach)
            sums[mine] += sums[mine + reach];
    }
    if (mine == 0)
        out[get_group_id(0)] = sums[0];
}
