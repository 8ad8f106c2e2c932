// Loops with an atomic that nearly look like a lock, and one that is.
//! weftc --width=4 --kernel=append --report
//! has 4 lanes
//! weftc --width=4 --kernel=add_float --report
//! has 4 lanes
//! weftc --width=4 --kernel=draw_work --report
//! has 4 lanes
//! weftc --width=4 --kernel=insert --report
//! has 4 lanes
//! weftc --width=4 --kernel=semaphore --report
//! has a loop may wait for another work-item
kernel void append(global const float *in, global int *hits, global int *count, int n)
{
    for (int j = 0; j < n; j++)
        if (in[j] == in[get_global_id(0)])
            hits[atomic_inc(count)] = j;
}

kernel void add_float(global uint *total, global const float *in)
{
    uint seen = *total, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(total, seen, as_uint(as_float(seen) + in[get_global_id(0)]));
    } while (seen != expected);
}

kernel void draw_work(global int *next, int n)
{
    for (int job; (job = atomic_inc(next)) < n;)
        printf("%d\n", job);
}

kernel void insert(global int *table, global const int *keys)
{
    int key = keys[get_global_id(0)], place = key & 1023;
    while (atomic_cmpxchg(&table[place], 0, key))
        place = (place + 1) & 1023;
}

kernel void semaphore(global int *free, global int *shared)
{
    while (atomic_dec(free) <= 0)
        atomic_inc(free);
    *shared += 1;
    atomic_inc(free);
}
