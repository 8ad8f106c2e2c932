//! weftc --global-size=1024,1024 --report
//! has lanes along dimension 1
kernel void test(global const float *in, global float *out, int n)
{
    int i = get_global_id(0) * n + get_global_id(1);
    out[i] = 2 * in[i];
}
