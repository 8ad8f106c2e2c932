// An index that is first widened under a guard, and used again after it, is still consecutive.
//! weftc --width=4 --local-size=64 --report
//! has region 1, after the barrier at line 12
//! lacks gather
//! lacks scatter
kernel void test(global const int *in, global int *out, int count)
{
    local int tile[64];
    int own = get_local_id(0), i = get_global_id(0);
    if (i < count)
        tile[own] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[own];
}
