// Once `n` is known, code that never runs has a constant index outside an array that is in registers.
//! arguments: ints(64, 0, 6) zeros(64) int(9)
//! launch: global(64) local(32)
kernel void test(global const int *in, global int *out, int n)
{
    int i = get_global_id(0), cells[6] = {1, 2, 3, 4, 5, 6};
    cells[in[i]] = i;
    if (in[i] > n)
        cells[in[0]] += cells[n];
    if (in[i] > n + 1)
        cells[6 - n] = 7;
    out[i] = cells[5 - in[i]];
}
