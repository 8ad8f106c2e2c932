// Work-items leave the loop at different times, and those that remain still meet at the barriers.
//! divergent barriers
//! arguments: zeros(100) int(130)
//! launch: global(100) local(50)
kernel void test(global int *out, int count)
{
    __local int slots[50];
    int mine = get_local_id(0), sum = 0;
    for (int at = mine; at < count; at += 50) {
        slots[mine] = at * at;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += slots[mine / 3];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sum;
}
