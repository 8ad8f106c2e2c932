// Lanes combine their updates of one counter, and local memory needs no lock.
//! weftc --width=4 --kernel=count --report
//! has 4 lanes along dimension 0
//! lacks lane by lane
//! weftc --width=4 --kernel=bins --report
//! has lane by lane: an atomic operation
//! weftc --width=4 --kernel=bins --ir
//! has store i32
//! lacks atomicrmw
//! weftc --width=4 --kernel=lock --report
//! has no lanes: a loop may wait for another work-item
kernel void count(global int *total, global int *tickets)
{
    tickets[get_global_id(0)] = atomic_inc(total);
}

kernel void bins(global const int *keys, local int *counts)
{
    atomic_inc(&counts[keys[get_global_id(0)]]);
}

kernel void lock(global int *mutex, global int *shared)
{
    while (atomic_cmpxchg(mutex, 0, 1))
        ;
    *shared += 1;
    atomic_xchg(mutex, 0);
}
