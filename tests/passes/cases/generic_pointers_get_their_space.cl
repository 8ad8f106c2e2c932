// An atomic through a generic pointer to local memory needs no lock.
//! weftc --options=-cl-std=CL3.0 --width=4 --ir
//! has store i32
//! lacks atomicrmw
void count(atomic_int *counter)
{
    atomic_fetch_add(counter, 1);
}

kernel void bins(global const int *keys, local atomic_int *counts)
{
    count(counts + keys[get_global_id(0)]);
}
