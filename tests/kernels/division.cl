//! arguments: zeros(800) ints(100, -2000000000, 2000000000) ints(100, -9, 9) int(-7)
//! launch: global(100) local(50)
kernel void test(global int *out, global const int *left, global const int *right, int shared)
{
    int i = get_global_id(0), top = left[i], bottom = right[i];
    out += 8 * i;
    if (bottom) {
        out[0] = top / bottom;
        out[1] = top % bottom;
        out[2] = (uint)top / (uint)bottom;
        out[3] = (long)top * 1000003 / bottom >> 8;
    }
    out[4] = top / shared;
    out[5] = top % shared;
    out[6] = (uint)top % (uint)shared;
    out[7] = (uint)top / (uint)(left[99 - i] >> 9 | 1);
}
