// One global counter, as in a filter that few elements pass.
__kernel void count_matches(__global const int *keys, volatile __global int *totals, int limit, int n)
{
    int i = get_global_id(0);
    if (i < n && keys[i] < limit) {
        atomic_inc(&totals[0]);
        atomic_max(&totals[1], i);
    }
}
