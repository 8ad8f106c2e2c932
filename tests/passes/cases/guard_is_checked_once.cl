// A guard and a clamp are tested before each tile, which then has plain loads.
//! weftc --width=4 --report
//! has checks before each tile
//! lacks gather
//! weftc --width=4 --ir
//! has load <4 x float>
//! has store <4 x float>
kernel void test(global const float *in, global float *out, uint n)
{
    int i = get_global_id(0);
    if (i < n)
        out[i] = in[max(i - 1, 0)];
}
