//! arguments: zeros(303) floats(303, -9, 9) bytes(303)
//! launch: global(101) local(101)
kernel void test(global float *out, global const float *in, global uchar *bytes)
{
    size_t i = get_global_id(0);
    vstore3(vload3(i, in).zxy + vload3(100, in), i, out);
    vstore3(vload3(i, bytes).zyx, i, bytes);
}
