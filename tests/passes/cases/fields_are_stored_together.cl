//! weftc --width=4 --report
//! has 4 lanes along dimension 0
//! lacks scatter
//! weftc --width=4 --local-size=4 --ir
//! has store <
//! lacks masked.store
kernel void test(global float *pairs, global const float *in)
{
    int i = get_group_id(0) * 4 + get_local_id(0);
    float value = in[i];
    pairs[2 * i] = value;
    pairs[2 * i + 1] = -value;
}
