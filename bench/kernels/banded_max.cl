// Each round has work for a band of the group alone, so most parts of a tile have no lane on.
kernel void banded_max(global int *out, global const int *in)
{
    local int values[128];
    int lid = get_local_id(0), best = 0;
    values[lid] = in[get_global_id(0)];
    for (int round = 0; round < 255; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int other = round - lid;
        if (other >= 0 && other < 128)
            best = max(best, values[other] ^ round);
    }
    out[get_global_id(0)] = best;
}
