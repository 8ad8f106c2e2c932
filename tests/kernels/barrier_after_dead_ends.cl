//! arguments: zeros(64) ints(64, 0, 50)
//! launch: global(64) local(32)
kernel void test(global volatile int *out, global const int *in)
{
    __local int slots[32];
    int i = get_global_id(0);
    if (in[i] == 70)
        for (;;)
            out[i]++;
    if (in[i] == 80)
        __builtin_unreachable();
    if (in[0] == 90)
        for (;;)
            barrier(CLK_LOCAL_MEM_FENCE);
    slots[i % 32] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = slots[31 - i % 32];
}
