//! options: -cl-std=CL3.0
//! arguments: ints(64, 0, 99) ints(64, 0, 3)
//! launch: global(64) local(32)
kernel void test(global int *out, global const int *in)
{
    __local int shared[32];
    int i = get_global_id(0), mine[2] = {5, 6};
    shared[i % 32] = 7;
    int *target = &out[i];
    if (in[i] == 1)
        target = &shared[i % 32];
    if (in[i] == 2)
        target = &mine[i & 1];
    *target += i;
    out[i] += 100 * shared[i % 32] + 10000 * (mine[0] - mine[1]);
}
