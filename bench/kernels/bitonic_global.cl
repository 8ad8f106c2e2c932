__kernel void copy_keys(__global const uint *in, __global uint *keys)
{
    keys[get_global_id(0)] = in[get_global_id(0)];
}

// One launch for each step of the network.
__kernel void bitonic_global(__global uint *keys, uint size, uint stride)
{
    uint t = get_global_id(0);
    uint low = 2 * t - (t & (stride - 1));
    uint high = low + stride;
    uint a = keys[low], b = keys[high];
    bool ascending = (low & size) == 0;
    if ((a > b) == ascending) {
        keys[low] = b;
        keys[high] = a;
    }
}
