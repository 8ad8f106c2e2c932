// Masks and shifts that keep or drop the bits that count the lanes, and some that cut through them.
//! arguments: zeros(3072) ints(1024, -99, 99) int(4)
//! launch: global(256) local(128)
//! launch: global(240) local(80)
//! launch: global(250) local(25)
kernel void test(global int *out, global const int *in, int step)
{
    int lid = get_local_id(0), gid = get_global_id(0);
    out += 12 * gid;
    out[0] = in[lid & 15] + in[lid & 31] * 3 + in[lid & 7] * 5 + in[lid & 3] * 7;
    out[1] = in[lid >> 4] + in[lid >> 5] * 3 + in[lid >> 3] * 5 + in[lid >> 2] * 7;
    out[2] = in[lid | 48] + in[lid | 15] * 3 + in[lid | 8] * 5;
    out[3] = in[lid ^ 32] + in[lid ^ 15] * 3 + in[lid ^ 17] * 5;
    out[4] = in[(lid << 3) & 384] + in[(lid << 2) & 63] * 3 + in[(lid << 2) & 60] * 5;
    out[5] = in[(lid + 1) & 15] + in[(lid + step) >> 4] * 3 + in[(lid + 16 * step) & 15] * 5;
    out[6] = in[gid & 15] + in[gid >> 4] * 3 + in[(3 * lid) & 15] * 5;
    out[7] = in[8 + ((lid - 64) >> 4)] + in[64 + ((lid - 64) & -16)] * 3;
    if (lid & 16)
        out[8] = in[lid & 47];
    for (int i = lid >> 4; i < 5; i++)
        out[9] += in[i * 16 + (lid & 15)];
}
