// A select of addresses is speculated to take the side that follows the lanes, while its other side has
// no stride.
//! arguments: ints(1024, -99, 99) zeros(512) int(2)
//! launch: global(512) local(64)
//! launch: global(128, 4) local(64, 1)
kernel void test(global const int *in, global int *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[y * 128 + x] = n > y ? in[x] : in[(uchar)(3 * x)];
}
