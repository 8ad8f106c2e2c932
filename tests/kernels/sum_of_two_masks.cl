// Taking one mask out of the sum leaves another such sum.
//! arguments: zeros(64) ints(64, 0, 9) ints(64, 0, 9)
//! launch: global(64) local(16)
kernel void test(global int *out, global const int *a, global const int *b)
{
    size_t id = get_global_id(0);
    out[id] = (a[id] > 4 ? -1 : 0) + (b[id] > 4 ? -1 : 0);
}
