//! arguments: zeros(600) ints(256, 0, 1000) int(250)
//! launch: global(600) local(100)
kernel void test(global int *out, global const int *table, int start)
{
    int i = get_global_id(0);
    uchar wrapped = i + start;
    char negative = i;
    uint below_zero = (uint)i - 5u;
    out[i] = table[wrapped] + 3 * table[negative + 128] + 5 * table[(i + 9) & 63] +
             (below_zero < 256 ? table[below_zero] : 7);
}
