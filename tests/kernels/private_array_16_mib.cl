//! arguments: zeros(6) ints(6, 0, 1000)
//! launch: global(6) local(3)
kernel void test(global uint *out, global const int *in)
{
    uint huge[4 << 20];
    uint i = get_global_id(0), sum = 0;
    for (uint at = in[i]; at < 4 << 20; at += 65521)
        huge[at] = at * (i + 1);
    huge[(4 << 20) - 1] = i;
    for (uint at = in[i]; at < 4 << 20; at += 2 * 65521)
        sum += huge[at];
    out[i] = sum + huge[(4 << 20) - 1 - in[i] / 1000];
}
