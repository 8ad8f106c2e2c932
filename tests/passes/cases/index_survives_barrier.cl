// An index that a barrier loop advances is recomputed, so it stays consecutive.
//! weftc --width=4 --local-size=64 --report
//! has region 1, after the barrier at line 12
//! lacks gather
//! lacks scatter
kernel void test(global const int *in, global int *out, int steps)
{
    local int tile[64];
    global const int *own = in + get_local_id(0);
    for (int step = 0; step < steps; step++, own += 64) {
        tile[get_local_id(0)] = *own;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] += tile[63 - get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
