// Each buffer ends at an unmapped page, and the largest starts at one too.
//! arguments: zeros(1024) ints(1024, 0, 99) bytes(61) ints(122, 0, 99) int(61)
//! launch: global(1088) local(64)
kernel void test(global int *out, global const int *in, global uchar *bytes, global long *longs, int few)
{
    int i = get_global_id(0), shifted = i - 19;
    if (shifted >= 0 && shifted < 1024)
        out[shifted] = in[shifted] + (i < few ? bytes[i] + longs[i] : 0);
    if (i < few && in[i] > 9) {
        bytes[i] += in[1023 - i];
        longs[i] += in[1023 - 2 * (few - 1) + 2 * i];
    }
}
