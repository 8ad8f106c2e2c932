// With no lane on, the uniform loop, load, store and division must not happen.
//! arguments: zeros(65) ints(64, 0, 9) int(0) int(1000000000)
//! launch: global(64) local(64)
kernel void test(global int *out, global const int *in, int zero, int far)
{
    int i = get_global_id(0), sum = 1;
    if (in[i] > 100) {
        out[64] = 1;
        sum = in[far] + far / zero;
        for (uint step = 1; step != zero; step += 2)
            sum += in[step];
    }
    out[i] = sum;
}
