// Blind updates wait in tables, and more addresses than entries push each other out.
//! arguments: zeros(5000) ints(7, 0, 1000) zeros(1) ints(9000, 0, 5000)
//! launch: global(9000) local(100)
kernel void test(global int *bins, global int *lowest, global int *total, global const int *keys)
{
    int i = get_global_id(0), key = keys[i];
    atomic_add(&bins[key], i);
    if (key % 3)
        atomic_add(&bins[key / 50], 1);
    atomic_min(&lowest[key % 7], key - i);
    atomic_sub(total, key);
}
