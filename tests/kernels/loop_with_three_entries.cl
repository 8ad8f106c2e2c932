// The end of `second` branches to two entries of the same loop, each with its own phis.
//! arguments: zeros(64) ints(64, 0, 64) int(16) int(3)
//! launch: global(64) local(64)
kernel void test(global uint *out, global const int *in, int again, int back)
{
    int i = get_global_id(0), fuel = 12;
    uint value = i;
    if (in[i] & 32)
        goto third;
first:
    if (in[i] & 4)
        goto second;
aside:
    out[i] += 1;
second:
    value = value * 3 + 1;
    if (again & 16 && --fuel > 0)
        goto first;
third:
    if (back & 1 && --fuel > 0)
        goto second;
    if (back & 2 && --fuel > 0)
        goto aside;
    out[i] += value;
}
