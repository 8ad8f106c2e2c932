kernel void increment(global int *counts)
{
    counts[get_global_id(0)]++;
}
