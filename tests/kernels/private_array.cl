//! arguments: zeros(130) ints(1560, 0, 12)
//! launch: global(130) local(65)
kernel void test(global uint *out, global const int *in)
{
    int i = get_global_id(0);
    uint counts[12] = {0};
    uchar grid[3][5] = {{1, 2, 3}, {4}, {5, 6, 7, 8, 9}};
    for (int j = 0; j < 12; j++)
        counts[in[12 * i + j]] += j;
    if (i % 3)
        grid[in[i] % 3][in[i] % 5] = i;
    uint mix = 0;
    for (int j = 0; j < 12; j++)
        mix = mix * 31 + counts[j] + grid[j % 3][j % 5];
    out[i] = mix;
}
