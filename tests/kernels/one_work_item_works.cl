//! arguments: zeros(192) ints(192, 0, 99)
//! launch: global(24, 8) local(12, 4)
kernel void test(global int *out, global const int *in)
{
    __local int values[48], total, last;
    int mine = get_local_id(1) * 12 + get_local_id(0), i = get_global_id(1) * 24 + get_global_id(0);
    values[mine] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (mine == 0) {
        total = 0;
        for (int j = 0; j < 48; j++)
            values[j] = total += values[j];
    }
    if (get_local_id(0) == 11 && get_local_id(1) == 2)
        last = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = values[mine] + total * last;
}
