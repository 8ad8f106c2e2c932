// Regions of different widths share an index into private arrays, and pointers to them.
//! arguments: zeros(512) ints(512, 0, 9999) int(5)
//! launch: global(512) local(128)
kernel void test(global uint *out, global const uint *in, int count)
{
    __local uint shared[128];
    size_t lid = get_local_id(0), gid = get_global_id(0);
    uint key = in[gid] % 32, before[32], after[32], first[40] = {0}, second[40] = {0};
    uint *either = in[gid] & 64 ? first : second;
    for (int i = 0; i < 32; i++)
        before[i] = i * count;
    float sum = before[key];
    for (int i = 0; i < count; i++)
        sum += 2;
    shared[lid] = sum;
    either[count] = key;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 32; i++)
        after[i] = shared[i] ^ lid;
    first[count] = 100;
    either[count] += 1000;
    out[gid] = after[key] + first[count];
}
