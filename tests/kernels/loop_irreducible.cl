//! arguments: zeros(120) ints(120, 0, 20)
//! launch: global(120) local(40)
kernel void test(global uint *out, global const int *in)
{
    int i = get_global_id(0), left = in[i];
    uint mix = i;
    if (left & 1)
        goto second;
first:
    mix = mix * 31 + 1;
    if (--left < 0)
        goto done;
second:
    mix ^= mix >> 3;
    if (left % 5 == 0) {
        left--;
        goto second;
    }
    if (--left > 0)
        goto first;
done:
    out[i] = mix;
}
