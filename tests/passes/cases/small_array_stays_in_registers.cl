//! weftc --width=4 --report
//! has 4 lanes along dimension 0
//! lacks gather
//! lacks scatter
kernel void test(global int *data)
{
    int i = get_global_id(0), counts[4] = {0};
    counts[data[i] & 3]++;
    counts[data[i + 1] & 3] += 2;
    data[i] = counts[data[i + 2] & 3];
}
