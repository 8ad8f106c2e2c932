//! arguments: zeros(70) ints(70, 0, 40)
//! launch: global(70) local(70)
__attribute__((noinline)) int search(global const int *in, int wanted, private int *tries)
{
    for (int at = get_global_id(0); at < 70; at++, ++*tries)
        if (in[at] == wanted)
            return at;
    return -1;
}

kernel void test(global int *out, global const int *in)
{
    int i = get_global_id(0), tries = 0;
    int found = search(in, 7, &tries);
    if (found < 0 || in[i] > 20)
        found = search(in, in[69 - i], &tries);
    out[i] = found * 1000 + tries;
}
