#define DIGITS 16
#define PER_ITEM 64

// The counting pass of a radix sort: each work-item tallies its own run of keys.
__kernel void radix_count(__global const uint *keys, __global uint *counts, int shift)
{
    uint tally[DIGITS];
    int id = get_global_id(0);
    for (int d = 0; d < DIGITS; d++)
        tally[d] = 0;
    for (int i = 0; i < PER_ITEM; i++)
        tally[(keys[id * PER_ITEM + i] >> shift) & (DIGITS - 1)]++;
    for (int d = 0; d < DIGITS; d++)
        counts[d * get_global_size(0) + id] = tally[d];
}
