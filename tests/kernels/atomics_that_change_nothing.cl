// Each gives the old value, whether or not it had anything to change.
//! arguments: ints(500, -4, 4) ints(500, -4, 4) zeros(2000)
//! launch: global(500) local(100)
kernel void test(global int *cells, global const int *in, global int *old)
{
    int i = get_global_id(0);
    old[i] = atomic_min(&cells[i], in[i]);
    old[i + 500] = atomic_or(&cells[i], in[i] & 2);
    old[i + 1000] = atomic_max(&cells[i], in[499 - i]);
    old[i + 1500] = atomic_and(&cells[i], ~(in[i] & 1));
}
