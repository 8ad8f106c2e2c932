// The conditions come from memory, and are the same for a whole group only at run time.
//! arguments: zeros(240) ints(240, 0, 5)
//! launch: global(240) local(24)
int exchange(local int *slots, int value, int distance)
{
    int mine = get_local_id(0);
    slots[mine] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = slots[(mine + distance) % 24];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void test(global int *out, global const int *in)
{
    __local int slots[24];
    int value = get_global_id(0), choice = in[get_global_id(0) / 24];
    if (choice == 0)
        return;
    if (choice & 1)
        value = exchange(slots, value, 1);
    else
        for (int round = 0; round < choice; round++)
            value += exchange(slots, value, round + 2);
    out[get_global_id(0)] = exchange(slots, value, in[value % 240]);
}
