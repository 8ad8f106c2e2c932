//! arguments: bytes(77) bytes(154) bytes(616) zeros(154) ints(77, 0, 77)
//! launch: global(77) local(77)
kernel void test(global char *bytes, global ushort *shorts, global ulong *longs, global double *reals,
                 global const int *order)
{
    int i = get_global_id(0);
    if (bytes[i] > -50) {
        reals[i] = (double)longs[i] / (shorts[i] + 1) + bytes[i];
        shorts[i] = shorts[i] * 3 + bytes[i];
    }
    longs[i] = longs[i] * 0x100000001b3ul + (longs[i] >> (order[order[i]] & 63));
    bytes[i] = bytes[i] / 3 + (shorts[i] > 999);
}
