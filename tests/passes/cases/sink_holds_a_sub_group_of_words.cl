// Lanes that are off move their block of a row to the sink: at most 64 words of 8 bytes.
//! weftc --options=-cl-std=CL3.0 --local-size=32 --assume=all --ir=groups
//! has alloca [512 x i8]
__attribute__((intel_reqd_sub_group_size(32))) kernel void test(global ulong *rows, int n)
{
    ulong value = sub_group_reduce_add(get_global_id(0));
    if (get_global_id(0) % 3)
        for (int i = 0; i < n; i++)
            rows[get_global_id(0) * n + i] = value + i;
}
