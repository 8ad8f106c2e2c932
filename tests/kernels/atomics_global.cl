//! arguments: zeros(24) ints(500, 0, 16) zeros(500)
//! launch: global(500) local(100)
kernel void test(global int *totals, global const int *in, global int *tickets)
{
    int i = get_global_id(0);
    atomic_add(&totals[in[i]], i);
    tickets[atomic_inc(&totals[16])] = 1;
    if (in[i] > 7) {
        atomic_max(&totals[17], i);
        atomic_min(&totals[18], -i);
        atomic_sub(&totals[19], 3);
        atomic_xor(&totals[20], i * 77);
        atomic_or(&totals[21], 1 << in[i]);
    }
    int seen;
    do
        seen = atomic_or(&totals[22], 0);
    while (atomic_cmpxchg(&totals[22], seen, seen + in[i]) != seen);
}
