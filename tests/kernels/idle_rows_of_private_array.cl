// The rows and parts that a guard stops would index far outside the array, and shift too far.
//! arguments: zeros(512) ints(512, 0, 99) int(40)
//! launch: global(64, 8) local(32, 8)
kernel void test(global uint *out, global const uint *in, int length)
{
    uint x = get_local_id(0), y = get_local_id(1), own[40];
    size_t at = get_global_id(1) * 64 + get_global_id(0);
    for (int i = 0; i < length; i++)
        own[i] = in[at] + i;
    if (y == 0 && in[at] & 1)
        own[y * 40000000 + 3] = 1;
    if (x >= 20 && x - 20 < 8)
        own[7] = in[(1u << (x - 20))];
    out[at] = own[3] + own[7] + own[in[at] % 40];
}
