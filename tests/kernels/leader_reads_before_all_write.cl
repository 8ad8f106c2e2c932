// LLVM makes the leader's load for every work-item, and later ones would see the new value.
//! arguments: zeros(512) ints(513, 1, 9999)
//! launch: global(512) local(256)
kernel void test(global uint *out, global const uint *in)
{
    __local uint row[256];
    size_t lid = get_local_id(0), gid = get_global_id(0);
    row[lid] = in[gid];
    barrier(CLK_LOCAL_MEM_FENCE);
    uint head = 0, tail = 0;
    if (lid == 0)
        head = row[0];
    if (lid == 255)
        tail = row[255];
    row[lid] = in[gid + 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[gid] = head + 3 * tail + row[lid ^ 128];
}
