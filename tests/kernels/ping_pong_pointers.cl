// A pointer that crosses a barrier leads to memory that the next region also reaches by name.
//! arguments: zeros(256) ints(256, 0, 999) ints(256, 0, 999) int(4)
//! launch: global(256) local(64)
kernel void test(global uint *out, global uint *left, global uint *right, int rounds)
{
    __local uint even[64], odd[64];
    size_t lid = get_local_id(0), gid = get_global_id(0);
    local uint *old = even, *fresh = odd;
    global uint *chosen = left;
    even[lid] = left[gid];
    for (int round = 0; round < rounds; round++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        fresh[lid] = old[63 - lid] + round;
        local uint *spare = old;
        old = fresh;
        fresh = spare;
        chosen = chosen == left ? right : left;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    even[lid] = 3 * old[lid];
    left[gid] = 5 * chosen[gid];
    out[gid] = old[lid] + chosen[gid];
}
