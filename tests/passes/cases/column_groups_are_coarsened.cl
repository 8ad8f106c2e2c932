//! weftc --global-size=256,256 --local-size=1,32 --report
//! has lanes along dimension 0
//! lacks gather
//! lacks scatter
kernel void test(global const float *in, global float *out, local float *column, int width)
{
    int i = get_global_id(1) * width + get_global_id(0), own = get_local_id(1);
    column[own] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = column[own] + column[own ^ 1];
}
