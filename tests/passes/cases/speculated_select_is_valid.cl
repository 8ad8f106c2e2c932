// The side of a select that a check rules out may vary, and the IR must still verify.
//! weftc --local-size=64,1 --width=16 --report
//! has checks before each tile
kernel void test(global const int *in, global int *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 128 + x] = n > y ? in[x] : in[(uchar)(3 * x)];
}
