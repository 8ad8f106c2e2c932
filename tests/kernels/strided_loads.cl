//! arguments: zeros(700) ints(1684, 0, 1000) int(5)
//! launch: global(100) local(100)
kernel void test(global int *out, global const int *in, int stride)
{
    int i = get_global_id(0);
    out[i] = in[2 * i] - in[2 * i + 1];
    out[100 + i] = in[1386 + 3 * i];
    out[200 + i] = in[4 * i + 1] + 2 * in[4 * i + 3];
    out[300 + i] = in[17 * i];
    out[400 + i] = in[1683 - i] + in[300 - 2 * i];
    out[500 + i] = in[stride * i];
    out[600 + i] = in[i / 2] + in[i % 7] + in[i ^ 5] + in[in[i]];
}
