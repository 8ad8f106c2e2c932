// Updates of different kinds may wait in tables of their own only where they never meet.
//! arguments: zeros(2) ints(40, 0, 1000) ints(3000, 0, 50) ints(3000, 0, 5000)
//! launch: global(3000) local(100)
kernel void test(global int *totals, global int *records, global int *own, global const int *keys)
{
    int i = get_global_id(0), key = keys[i];
    atomic_add(&own[i], key);
    atomic_min(&own[i], 2500);
    atomic_add(&own[i], 7);
    atomic_add(&totals[0], key);
    atomic_max(&totals[1], key);
    atomic_add(&records[key % 20 * 2], i);
    atomic_min(&records[key % 20 * 2 + 1], key - i);
}
