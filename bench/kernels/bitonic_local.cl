// Sorts each group's elements.
__kernel void bitonic_local(__global const uint *in, __global uint *out, __local uint *keys)
{
    int i = get_local_id(0), n = get_local_size(0);
    keys[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 2; k <= n; k <<= 1) {
        for (int j = k >> 1; j > 0; j >>= 1) {
            int partner = i ^ j;
            if (partner > i) {
                uint mine = keys[i], theirs = keys[partner];
                if (((i & k) == 0) == (mine > theirs)) {
                    keys[i] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[i];
}
