//! arguments: ints(640, -99, 99) floats(320, -9, 9) bytes(160)
//! launch: global(40) local(20)
kernel void test(global int16 *wide, global float8 *reals, global uchar4 *bytes)
{
    int i = get_global_id(0);
    int16 value = wide[i];
    value.lo = value.hi * value.s76543210 + i;
    if (value.s3 > 0)
        reals[i] = reals[i] * reals[i].s1 + 1;
    wide[i] = value;
    bytes[i] = as_uchar4(as_uint(bytes[i]) * 3 + as_uint2((ulong)i << 31).y);
}
