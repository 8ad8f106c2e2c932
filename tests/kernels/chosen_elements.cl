// Updates at a computed index, in small arrays and in vectors, with each size of element.
//! arguments: zeros(4000) ints(800, 0, 1000) int(3)
//! launch: global(100) local(25)
//! launch: global(64) local(64)
kernel void test(global uint *out, global const int *in, int shared)
{
    int id = get_global_id(0);
    uint tally[16] = {0}, ranks = 0;
    uchar debts[8] = {0};
    ushort flags[5] = {0};
    ulong mirrored[3] = {1, 2, 3};
    int4 parities = 0;
    float sums[4] = {0};
    for (int i = 0; i < 8; i++) {
        int key = in[id * 8 + i];
        tally[key & 15]++;
        ranks = ranks * 5 + tally[key >> 4 & 15]++;
        tally[key >> 2 & 15] = tally[key >> 3 & 15] + 2;
        tally[shared] += key;
        debts[key & 7]--;
        if (key & 8)
            flags[key % 5] |= 1 << i;
        mirrored[key % 3] = key - mirrored[key % 3];
        parities[key & 3] ^= key;
        sums[key >> 1 & 3] += key;
    }
    out += id * 40;
    for (int i = 0; i < 16; i++)
        *out++ = tally[i];
    for (int i = 0; i < 8; i++)
        *out++ = debts[i] | flags[i % 5] << 8;
    for (int i = 0; i < 4; i++) {
        *out++ = parities[i];
        *out++ = sums[i];
        *out++ = mirrored[i % 3] >> 1 ^ mirrored[i % 3] >> 32;
    }
    *out = ranks;
}
