// Large launches prefetch, and small ones do not.
//! weftc --global-size=4194304 --ir
//! has llvm.prefetch
//! weftc --global-size=4096 --ir
//! has fmul <
//! lacks llvm.prefetch
kernel void test(global const float *in, global float *out)
{
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
