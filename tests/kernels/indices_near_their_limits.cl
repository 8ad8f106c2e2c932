// Window loops whose counters pass the largest and the least `int` in some work-items only.
//! arguments: zeros(64) int(2147483620) int(-2147483640) int(3)
//! launch: global(64) local(64)
kernel void test(global uint *out, int high, int low, int reach)
{
    int gid = get_global_id(0);
    uint trips = 0;
    for (int i = (int)((uint)high + gid - reach); i < (int)((uint)high + gid + reach); i++)
        trips += 1 + (i & 2);
    for (int i = (int)((uint)low - gid + reach); i > (int)((uint)low - gid - reach); i--)
        trips += 100 + (i & 4);
    out[gid] = trips;
}
