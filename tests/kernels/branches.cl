//! arguments: zeros(300) ints(300, -20, 20) int(1)
//! launch: global(300) local(60)
kernel void test(global int *out, global const int *in, int mode)
{
    int i = get_global_id(0), value = in[i], result = 5;
    if (value > 0) {
        if (mode == 1)
            result = value % 3 ? in[299 - i] : 17;
        else
            result = 1000;
        if (value > 15)
            return;
    } else if (value < -10 || (i & 1 && in[i / 2] > 0)) {
        out[i] = 3;
        result = -value;
    }
    out[i] += result;
}
