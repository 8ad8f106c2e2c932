// In the region before the first barrier the operand is known to be 0, and in the later ones not.
//! arguments: zeros(1) ints(1, 1, 999)
//! launch: global(24, 9) local(8, 3)
//! launch: global(32, 9) local(8, 3)
kernel void test(global uint *sum, global uint *mask)
{
    for (int i = 0; i < (int)get_group_id(0) % 5; i++) {
        atomic_add(sum, (uint)i);
        atomic_and(mask, (uint)i * 6);
        barrier(CLK_LOCAL_MEM_FENCE);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
