kernel void binary_search(global const uint *sorted, uint n, global const uint *needles,
                          global uint *ranks)
{
    size_t id = get_global_id(0);
    uint needle = needles[id];
    uint low = 0, high = n;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (sorted[middle] < needle)
            low = middle + 1;
        else
            high = middle;
    }
    ranks[id] = low;
}
