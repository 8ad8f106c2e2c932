//! weftc --kernel=merge --plan=scalar --ir=zip-branches
//! has !unpredictable
// Only one side stores, one side divides, or one value is the same in each iteration.
//! weftc --kernel=unlike --plan=scalar --ir=zip-branches
//! has store i32
//! lacks !unpredictable
// The CPU's minimum would flush what the source only copies.
//! weftc --kernel=split --plan=scalar --ir=zip-branches
//! has !unpredictable
//! weftc --kernel=split --plan=scalar --options=-cl-denorms-are-zero --ir=zip-branches
//! has store float
//! lacks !unpredictable
kernel void merge(global const int *in, global int *out, uint run)
{
    uint a = get_global_id(0) * run * 2, b = a + run, a_end = b, b_end = b + run;
    for (uint to = a; a < a_end && b < b_end;)
        if (in[b] < in[a])
            out[to++] = in[b++];
        else
            out[to++] = in[a++];
}

kernel void unlike(global const int *in, global int *out, int count, int limit)
{
    for (int a = 0, b = count; a < count && b < 2 * count;)
        if (in[b] < in[a])
            out[a] = in[b++];
        else
            a++;
    for (int a = 0, b = count; a < count && b < 2 * count;)
        if (in[b] < in[a])
            out[a] = limit / in[b++];
        else
            out[b] = in[a++];
    for (int a = 0, b = count; a < count && b < 2 * count;)
        if (in[b] < limit)
            out[a] = b++;
        else
            out[b] = a++;
}

kernel void split(global float *low, global float *high, global const float *in, int n)
{
    int a = 0, b = n;
    while (a < n && b < 2 * n) {
        float x = in[a], y = in[b];
        if (x < y)
            low[a++] = x;
        else
            high[b++] = y;
    }
}
