//! arguments: zeros(280) floats(280, -9, 9) bytes(280)
//! launch: global(70) local(35)
kernel void test(global float4 *out, global const float4 *in, global uchar4 *bytes)
{
    int i = get_global_id(0);
    float4 value = in[i].wzyx * in[3] + convert_float4(bytes[i]);
    if (value.x > 100)
        value.yz = value.zy - in[69 - i].lo;
    value = value > 150 ? value - 150 : fabs(value);
    for (int round = 0; round < bytes[i].x % 4; round++)
        value.odd += value.even;
    out[i] = value;
    bytes[i].hi = convert_uchar4(convert_int4(value)).lo;
}
